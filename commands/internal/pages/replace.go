package pages

import (
	"bytes"
	"slices"
	"strings"

	"lx/mdx"
)

// replaceSection keeps the blank lines around the old text, which belong to the page's layout.
func replaceSection(text []byte, h mdx.Heading, replacement string) []byte {
	replacement = withoutBlankEnds([]byte(replacement)).of(replacement)
	start := h.Body
	if opening := mdx.Outline([]byte(strings.TrimLeft(replacement, " \t"))); len(opening) > 0 && opening[0].Line == 1 && opening[0].Level <= h.Level {
		start = h.Start
	}
	old := withoutBlankEnds(text[start:h.End])
	old.start, old.end = start+old.start, start+old.end
	if empty := old.start == old.end; empty || replacement == "" {
		// With no text on one side, the change begins where the heading's own text ends.
		old.start = len(bytes.TrimRight(text[:start], "\r\n"))
		if empty {
			old.end = old.start
		}
		if replacement != "" && old.start > 0 {
			replacement = "\n\n" + replacement
		}
	}
	splice := func(added string) []byte {
		return slices.Concat(text[:old.start], []byte(withLineEnds(added, text, h.Start)), text[old.end:])
	}
	// An underlined heading that follows would take the new text for its own first line.
	edited := splice(replacement)
	if h.End < len(text) && startsHeading(text, h.End) && !startsHeading(edited, len(edited)-len(text[h.End:])) {
		return splice(replacement + "\n")
	}
	return edited
}

func startsHeading(text []byte, offset int) bool {
	return slices.ContainsFunc(mdx.Outline(text), func(h mdx.Heading) bool { return h.Start == offset })
}

func (s span) of(text string) string { return text[s.start:s.end] }

// withoutBlankEnds spans text from its first line that is not blank to its last, less that one's line end.
func withoutBlankEnds(text []byte) span {
	const blank = " \t\r\n"
	last := len(bytes.TrimRight(text, blank))
	if last == 0 {
		return span{}
	}
	first := len(text) - len(bytes.TrimLeft(text, blank))
	return span{bytes.LastIndexByte(text[:first], '\n') + 1, len(text) - len(bytes.TrimLeft(text[last:], " \t"))}
}
