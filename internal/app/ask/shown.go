package ask

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strconv"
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
	// names says that the command or its output names the page that is being checked, and hits has the hits in that page.
	names bool
	hits  map[int]string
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
		if start := bytes.TrimSpace(line); bytes.HasPrefix(start, []byte("```")) || bytes.HasPrefix(start, []byte("~~~")) {
			line = nil // It names a language at most, which search does not show.
		}
		p.lines, p.plain = append(p.lines, letters(string(line))), append(p.plain, letters(string(passage.Uncluttered(line))))
	}
	for _, s := range shown {
		if written && mentions(s.command, name) {
			s = newShowing(s.command, s.command+"\n"+s.output)
		}
		s.names = mentions(strings.ReplaceAll(s.command, `\`, ""), name) || mentions(s.output, name)
		s.hits = hitsIn(s.output, name)
		p.shown = append(p.shown, s)
	}
	return p
}

// shownByName reports whether a step that names the page has shown a line, or a part that can be only that line's.
func (p *page) shownByName(i int) bool {
	return p.lines[i] != "" && slices.ContainsFunc(p.shown, func(s showing) bool {
		return s.names && slices.ContainsFunc(slices.Compact([]string{p.lines[i], p.plain[i]}), func(line string) bool {
			if line == "" {
				return false
			}
			return strings.Contains(s.rows, line+"\n") || len(line) >= telling/3 && p.partShown(i, line, s.words) || hasPart(s.hits[i+1], line)
		})
	})
}

// partShown is for a line of which a command such as grep -o or cut has shown a part.
func (p *page) partShown(i int, line, words string) bool {
	for part := range parts(line, 2*telling) {
		if strings.Contains(words, part) && !slices.ContainsFunc(p.lines, func(other string) bool { return other != p.lines[i] && strings.Contains(other, part) }) {
			return true
		}
	}
	return false
}

// hasPart reports whether a hit, which gives a line's number, also has some of its words.
func hasPart(hit, line string) bool {
	for part := range parts(line, telling/2) {
		if strings.Contains(hit, part) {
			return true
		}
	}
	return false
}

// parts yields overlapping runs of a size that cover a line, or the line if it is shorter.
func parts(line string, size int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start+size < len(line); start += size / 4 {
			if !yield(line[start : start+size]) {
				return
			}
		}
		yield(line[max(0, len(line)-size):])
	}
}

// hitsIn returns, by line number, the letters of what an output prints after NAME:LINE:, as search and grep do.
func hitsIn(output, name string) map[int]string {
	hits := map[int]string{}
	for row := range strings.Lines(output) {
		before, rest, _ := strings.Cut(row, path.Base(name)+":")
		number, text, _ := strings.Cut(rest, ":")
		if line, err := strconv.Atoi(number); err == nil && mentions(before+path.Base(name), name) {
			hits[line] += letters(text)
		}
	}
	return hits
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
