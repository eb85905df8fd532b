package ask

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"

	"lx/internal/search/passage"
)

// What a command has opened says little of what the model saw: grep opens every page, and head shows a part.
// So a line counts as read only if its words are in an output, whichever command printed them.

// telling is the length in bytes from which some letters are unlikely to be in an output by chance.
const telling = 20

// showing is a command with the output that the model was given.
type showing struct {
	command, output string
	// words has the letters of the output, and rows the same with a newline after each line's.
	words, rows string
	// names says that the command or its output names the page that is being checked.
	names bool
}

func newShowing(command, output string) showing {
	var rows strings.Builder
	for line := range strings.Lines(strings.NewReplacer(`\n`, "\n", `\t`, " ").Replace(output) + "\n" + output) { // JSON escapes those.
		rows.WriteString(letters(line) + "\n")
	}
	return showing{command: command, output: output, words: strings.ReplaceAll(rows.String(), "\n", ""), rows: rows.String()}
}

// letters is a text's letters and digits, in lower case. They survive the ways in which commands lay a line out.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// mentions reports whether a text has a file's name, other than in a longer name or after another directory's.
func mentions(text, name string) bool {
	base, parent := path.Base(name), path.Base(path.Dir(name))
	for before, rest, found := strings.Cut(text, base); found; before, rest, found = strings.Cut(rest, base) {
		dir, inDir := strings.CutSuffix(before, "/")
		if inDir && (strings.HasSuffix(dir, parent) || !endsInWord(dir)) || !inDir && !endsInWord(before) {
			return true
		}
	}
	return false
}

func endsInWord(text string) bool {
	return strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }) != text
}

// page is a cited file, with what may have shown it.
type page struct {
	name string
	text []byte
	// lines has the letters of each line, and plain the same without the targets of links, as search shows it.
	lines, plain []string
	shown        []showing
}

// newPage takes the commands themselves as shown if the model may have written the page.
func newPage(name string, text []byte, shown []showing, written bool) *page {
	p := &page{name: name, text: text}
	for line := range bytes.Lines(text) {
		p.lines, p.plain = append(p.lines, letters(string(line))), append(p.plain, letters(string(passage.Uncluttered(line))))
	}
	for _, s := range shown {
		if written && mentions(s.command, name) {
			s = newShowing(s.command, s.command+"\n"+s.output)
		}
		s.names = mentions(strings.ReplaceAll(s.command, `\`, ""), name) || mentions(s.output, name)
		p.shown = append(p.shown, s)
	}
	return p
}

// shownByName reports whether a step that names the page has shown a line, or a part that no other line has.
func (p *page) shownByName(i int) bool {
	return p.lines[i] != "" && slices.ContainsFunc(p.shown, func(s showing) bool {
		return s.names && slices.ContainsFunc(slices.Compact([]string{p.lines[i], p.plain[i]}), func(line string) bool {
			if len(line) < telling {
				return line != "" && strings.Contains(s.rows, line+"\n") || len(line) >= telling/3 && strings.Contains(s.rows, line)
			}
			return strings.Contains(s.words, line) || p.partShown(i, line, s)
		})
	})
}

// partShown is for a long line, of which search and grep -o show a part.
func (p *page) partShown(i int, line string, s showing) bool {
	const part = 2 * telling
	for start := 0; start+part <= len(line); start += telling / 2 {
		piece := line[start : start+part]
		if strings.Contains(s.words, piece) && !slices.ContainsFunc(p.lines, func(other string) bool { return other != p.lines[i] && strings.Contains(other, piece) }) {
			return true
		}
	}
	return false
}

// mostShown reports whether at least half of the lines with words have been shown. A long one needs no name beside it, as after cat *.
func (p *page) mostShown(from, to int) bool {
	all, shown := 0, 0
	for i, line := range p.lines[from:to] {
		if line == "" {
			continue
		}
		all++
		if p.shownByName(from+i) || len(line) >= telling && slices.ContainsFunc(p.shown, func(s showing) bool { return strings.Contains(s.words, line) }) {
			shown++
		}
	}
	return 2*shown >= max(all, 1)
}
