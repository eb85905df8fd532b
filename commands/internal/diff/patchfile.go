package diff

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// patchedFile is one side of a file's patch, as its headers describe it.
type patchedFile struct {
	name, stamp string
	// absent says that the file does not exist on this side.
	absent bool
	mode   fs.FileMode
}

// filePatch is the part of a patch that is about one file.
type filePatch struct {
	old, new patchedFile
	index    string
	style    style
	// git says that it has git's header; moved is "renamed" or "copied" if that says so.
	git, binary bool
	moved       string
	hunks       []hunk
	// leading is the text before the first hunk, which starts at line firstLine.
	leading               []string
	firstLine             int
	strippedCR, backwards bool
	// malformed is what stopped the reading of the hunks. None of them is then applied.
	malformed error
}

func (f *filePatch) reverse() {
	f.old, f.new, f.backwards = f.new, f.old, !f.backwards
	for i := range f.hunks {
		f.hunks[i] = f.hunks[i].reversed()
	}
}

// patchReader goes through the lines of a patch, each with its newline.
type patchReader struct {
	lines []string
	at    int
	// keepCR is --binary; stripCR is set for a patch whose headers end with CRLF.
	keepCR, stripCR bool
	// named says that the file to patch is known, without which a normal diff is not recognised.
	named bool
	// cut says that a last line with no newline was dropped.
	cut bool
}

var errCut = errors.New("malformed patch")

func (r *patchReader) peek(ahead int) string {
	if r.at+ahead >= len(r.lines) {
		return ""
	}
	line := r.lines[r.at+ahead]
	if text, ok := strings.CutSuffix(line, "\r\n"); ok && r.stripCR {
		return text + "\n"
	}
	return line
}

func (r *patchReader) malformed() error {
	if r.cut && r.at == len(r.lines) {
		return fmt.Errorf("%w at line %d:  \n", errCut, r.at)
	}
	return fmt.Errorf("malformed patch at line %d: %s", min(r.at+1, len(r.lines)), r.peek(0))
}

// next reads one file's patch, or returns nil when only other text is left.
func (r *patchReader) next() *filePatch {
	f, start := new(filePatch), r.at
	for r.stripCR = false; r.at < len(r.lines); r.at++ {
		line := r.peek(0)
		if f.style = r.hunkStyle(); f.style != styleUnset && (f.style != styleNormal || r.named || f.index != "") {
			break
		}
		if f.style = styleUnset; f.git && strings.HasPrefix(line, "diff --git ") {
			break
		}
		if f.readHeader(strings.TrimRight(line, "\r\n")) {
			f.strippedCR = !r.keepCR && strings.HasSuffix(line, "\r\n")
		}
	}
	if f.style == styleUnset && !f.git {
		return nil
	}
	f.leading, f.firstLine, r.stripCR = r.lines[start:r.at], r.at+1, f.strippedCR
	for f.style != styleUnset && f.malformed == nil && r.hunkStyle() == f.style {
		var h hunk
		h, f.malformed = r.hunk(f.style)
		f.hunks = append(f.hunks, h)
	}
	return f
}

// hunkStyle tells what kind of hunk starts here, if any.
func (r *patchReader) hunkStyle() style {
	line, following := r.peek(0), r.peek(1)
	switch _, _, _, normal := parseNormalHeader(line); {
	case strings.HasPrefix(line, "@@ -"):
		return styleUnified
	case strings.HasPrefix(line, "********") && strings.HasPrefix(following, "*** "):
		return styleContext
	case normal && (strings.HasPrefix(following, "<") || strings.HasPrefix(following, ">")):
		return styleNormal
	}
	return styleUnset
}

// readHeader takes in a line before the hunks, and reports whether it names a file.
func (f *filePatch) readHeader(line string) bool {
	word, rest, _ := strings.Cut(line, " ")
	switch {
	case word == "***", word == "---" && (f.git || f.old.name == "" || f.new.name != ""):
		f.old.readName(rest)
		if !f.git {
			f.new = patchedFile{}
		}
	case word == "---", word == "+++":
		f.new.readName(rest)
	case word == "Index:":
		f.index, _ = cutName(rest)
	case strings.HasPrefix(line, "diff --git "):
		*f = filePatch{git: true}
		f.old.name, rest = cutName(rest[len("--git "):])
		f.new.name, _ = cutName(rest)
	default:
		if f.git {
			f.readGitHeader(line)
		}
		return false
	}
	return true
}

func (f *filePatch) readGitHeader(line string) {
	title, number, _ := strings.Cut(line, " mode ")
	bits, _ := strconv.ParseUint(number, 8, 32) // Other lines have no mode.
	mode := fs.FileMode(bits).Perm()
	switch {
	case title == "old", title == "deleted file":
		f.old.mode, f.new.absent = mode, title != "old"
	case title == "new", title == "new file":
		f.new.mode, f.old.absent = mode, title != "new"
	case strings.HasPrefix(line, "rename from "):
		f.moved = "renamed"
	case strings.HasPrefix(line, "copy from "):
		f.moved = "copied"
	case line == "GIT binary patch":
		f.binary = true
	}
}

func (p *patchedFile) readName(text string) {
	name, stamp := cutName(text)
	modified, err := time.ParseInLocation("2006-01-02 15:04:05 -0700", strings.TrimSpace(stamp), time.UTC)
	if err != nil {
		modified, err = time.ParseInLocation(time.ANSIC, strings.TrimSpace(stamp), time.UTC)
	}
	// diff -N dates an absent file at the epoch, which some zones put a day off.
	p.absent = p.absent || name == "/dev/null" || err == nil && modified.Sub(time.Unix(0, 0)).Abs() < 26*time.Hour
	p.name, p.stamp = name, stamp
}

// cutName reads a name in C quotes, or up to a tab, or failing that up to a space.
func cutName(text string) (name, rest string) {
	text = strings.TrimLeft(text, " \t")
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		name, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it.
		return name, text[len(quoted):]
	}
	end := strings.IndexByte(text, '\t')
	if end < 0 {
		end = strings.IndexByte(text+" ", ' ')
	}
	return strings.TrimRight(text[:end], " "), text[end:]
}
