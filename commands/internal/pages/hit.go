package pages

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	snippetRunes = 200
	// snippetLead is how much of a long line is shown before its first term.
	snippetLead = 50
	// longestWord is how many bytes a snippet gives up so as not to cut a word.
	longestWord = 20
)

// hit is one line of the answer.
type hit struct {
	Path    string  `json:"path"`
	Line    int     `json:"line"`
	Heading string  `json:"heading"`
	Snippet string  `json:"snippet"`
	Score   float64 `json:"score"`
	URL     string  `json:"url,omitempty"`
	// Text is the whole passage.
	Text string `json:"text,omitempty"`
}

// clipping is a passage with a copy of its own text, which its offsets are in.
type clipping struct {
	path        string
	linesBefore int
	text        []byte
	passage
}

func clip(name string, page []byte, p passage) clipping {
	c := clipping{name, lineAt(page, p.start) - 1, bytes.Clone(page[p.start:p.end]), p}
	c.start, c.body, c.end = 0, p.body-p.start, p.end-p.start
	return c
}

// hit shows a clipping, whose text the scorer has, from its best line on.
func (s scorer) hit(p clipping) hit {
	trail := make([]string, 0, 2)
	for _, heading := range p.trail[max(len(p.trail)-2, 0):] {
		trail = append(trail, withoutTags(heading))
	}
	found := hit{
		Path: p.path, Line: p.linesBefore + 1, Heading: shorten(strings.Join(trail, trailSeparator)), Score: p.score,
		Text: withoutBlankEnds(s.text[p.body:p.end]).of(string(s.text[p.body:p.end])),
	}
	if line, hidden := s.bestLine(p.passage); line.end > 0 {
		start := p.body + sentenceStart(s.text[p.body:p.end], line.start-p.body)
		opening, rest := s.text[start:line.end], s.text[line.end:min(p.end, line.end+2*passageSize)]
		if !hidden {
			opening = uncluttered(opening)
		}
		found.Line, found.Snippet = p.linesBefore+lineAt(s.text, line.start), s.snippet(opening, uncluttered(rest))
	}
	return found
}

// bestLine returns the first of the lines that add most to the headings, which
// are shown anyway. hidden says that its terms are all in clutter, such as a link's target.
func (s scorer) bestLine(p passage) (best span, hidden bool) {
	inTrail, minor := s.in([]byte(strings.Join(p.trail, "\n"))), 0.25
	if s.in(s.text[p.start:p.body]) != 0 {
		minor = 0 // The section is about the terms, so its start says most.
	}
	most, offset := -1.0, p.body
	for line := range bytes.Lines(s.text[p.body:p.end]) {
		found, seen := s.in(line), termSet(0)
		if found != 0 {
			seen = s.in(uncluttered(line))
		}
		worth := s.worth.sum(seen&^inTrail) + minor*(s.worth.sum(seen&inTrail)+targetShare*s.worth.sum(found&^seen))
		if worth > most && len(bytes.TrimSpace(line)) > 0 {
			best, most, hidden = span{offset, offset + len(line)}, worth, worth > 0 && seen == 0
		}
		offset += len(line)
	}
	return best, hidden
}

// sentenceStart goes back from a line of wrapped prose to where its sentence begins, if that is on the line before.
func sentenceStart(text []byte, line int) int {
	if line == 0 || text[line] < 'a' || text[line] > 'z' {
		return line
	}
	previous := bytes.LastIndexByte(text[:line-1], '\n') + 1
	if stop := bytes.LastIndex(text[previous:line], []byte(". ")); stop >= 0 {
		return previous + stop + len(". ")
	}
	return previous
}

// clutter matches a link, whose text alone is kept, and lines' marks: of a fence, a quote, a table's rule and a link's definition.
var clutter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`!?\[([^\[\]]*)\]\([^()\s]*\)|(?m:^[ \t]*(?:` + "```+" + `[\w+-]*\r?$|>(?: |\r?$)|\|[ :|-]+\r?$|\\?\[[^\[\]]+\]: (?:#|https?:)\S+\r?$))`)
})

func uncluttered(text []byte) []byte { return clutter().ReplaceAll(text, []byte("$1")) }

// snippet is the start of line and rest, or of the part of a long line that holds a term.
func (s scorer) snippet(line, rest []byte) string {
	first, rarest := 0, 0.0
	for i := range s.terms {
		if at := s.next(i, line, 0); at >= 0 && s.worth[i] > rarest {
			first, rarest = at, s.worth[i]
		}
	}
	if lead := []rune(string(line[:first])); len(lead) > snippetRunes/2 {
		kept := string(lead[len(lead)-snippetLead:])
		if space := strings.IndexByte(kept, ' '); space < longestWord {
			kept = kept[space+1:]
		}
		return shorten("…" + kept + string(line[first:]) + string(rest))
	}
	return shorten(string(line) + string(rest))
}

// shorten fits text to one line of a snippet's length. A Chinese character says more, and costs more, so it counts double.
func shorten(text string) string {
	text = oneLine(strings.ToValidUTF8(text[:min(len(text), 8*passageSize)], ""))
	width := 0
	for at, r := range text {
		if width += 1 + utf8.RuneLen(r)/3; width > snippetRunes*6/5 {
			if space := strings.LastIndexByte(text[:at], ' '); space > at-longestWord {
				at = space
			}
			return text[:at] + "…"
		}
	}
	return text
}
