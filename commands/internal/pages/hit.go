package pages

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"lx/internal/search/passage"
	"lx/internal/search/rank"
)

const (
	snippetRunes = 200
	// snippetLead is how much of a long line is shown before its first term.
	snippetLead = 50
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

	// search, unless nil, has yet to describe the clipping.
	search   *rank.Search
	clipping clipping
}

// clipping is a passage with a copy of its own text, which its offsets are in.
type clipping struct {
	path        string
	linesBefore int
	text        []byte
	score       float64
	passage.Passage
	// matches is nil until they are needed.
	matches rank.Matches
}

func clip(name string, page []byte, p passage.Passage, score float64) clipping {
	c := clipping{name, lineAt(page, p.Start) - 1, bytes.Clone(page[p.Start:p.End]), score, p, nil}
	c.Start, c.Body, c.End = 0, p.Body-p.Start, p.End-p.Start
	return c
}

// describe fills in a hit from its clipping, which it shows from the best line on.
func (h *hit) describe() {
	c := h.clipping
	trail := make([]string, 0, 2)
	for _, heading := range c.Trail[max(len(c.Trail)-2, 0):] {
		trail = append(trail, passage.WithoutTags(heading))
	}
	h.Line, h.Heading = c.linesBefore+1, shorten(strings.Join(trail, trailSeparator))
	h.Text = withoutBlankEnds(c.text[c.Body:]).of(string(c.text[c.Body:]))
	if line, hidden := bestLine(h.search, c); line.end > 0 {
		start := c.Body + sentenceStart(c.text[c.Body:], line.start-c.Body)
		opening, rest := c.text[start:line.end], c.text[line.end:]
		if !hidden {
			opening = passage.Uncluttered(opening)
		}
		h.Line, h.Snippet = c.linesBefore+lineAt(c.text, line.start), snippet(h.search, opening, rest)
	}
}

// hiddenShare is what a term counts for in a link's target, which a reader does not see.
const hiddenShare = 0.2

// bestLine returns the first of the lines that add most to the headings, which
// are shown anyway. hidden says that its terms are all in clutter, such as a link's target.
func bestLine(s *rank.Search, c clipping) (best span, hidden bool) {
	if c.matches == nil {
		c.matches = s.Match(c.text)
	}
	inTrail, _ := s.Match([]byte(strings.Join(c.Trail, "\n\n"))).Between(0, math.MaxInt)
	minor := 0.25
	if own, _ := c.matches.Between(0, c.Body); s.Worth(own) > 0 {
		minor = 0 // The section is about the terms, so its start says most.
	}
	most, offset := -1.0, c.Body
	for line := range bytes.Lines(c.text[c.Body:]) {
		found, seen := c.matches.Between(offset, offset+len(line))
		added := s.Worth(seen.Without(inTrail))
		worth := added + minor*(s.Worth(seen)-added+hiddenShare*s.Worth(found.Without(seen)))
		if worth > most && len(bytes.TrimSpace(line)) > 0 {
			best, most, hidden = span{offset, offset + len(line)}, worth, worth > 0 && seen == rank.Terms{}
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

// snippet is the start of line and rest, or of the part of a long line that holds a term.
func snippet(s *rank.Search, line, rest []byte) string {
	first := 0
	if len(line) > snippetRunes/2 {
		first = s.Rarest(line)
	}
	line = slices.Clip(line)
	for next := range bytes.Lines(rest) {
		if len(line)-first > 3*snippetRunes {
			break
		}
		line = append(line, passage.Uncluttered(next)...)
	}
	if lead := []rune(string(line[:first])); len(lead) > snippetRunes/2 {
		kept := string(lead[len(lead)-snippetLead:])
		if space := strings.IndexByte(kept, ' '); space < passage.LongestWord {
			kept = kept[space+1:]
		}
		return shorten("…" + kept + string(line[first:]))
	}
	return shorten(string(line))
}

// shorten fits text to one line of a snippet's length. A Chinese character says more, and costs more, so it counts double.
func shorten(text string) string {
	text = oneLine(strings.ToValidUTF8(text[:min(len(text), 8*passage.Size)], ""))
	width := 0
	for at, r := range text {
		if width += 1 + utf8.RuneLen(r)/3; width > snippetRunes*6/5 {
			if space := strings.LastIndexByte(text[:at], ' '); space > at-passage.LongestWord {
				at = space
			}
			return text[:at] + "…"
		}
	}
	return text
}
