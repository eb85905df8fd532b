package passage

import (
	"bytes"
	"slices"
	"strings"

	"lx/mdx"
)

// Paths returns, for each heading, the indexes of those that hold it and then its own.
func Paths(headings []mdx.Heading) [][]int {
	all := make([][]int, len(headings))
	var open []int
	for i, h := range headings {
		for len(open) > 0 && headings[open[len(open)-1]].End <= h.Start {
			open = open[:len(open)-1]
		}
		open = append(open, i)
		all[i] = slices.Clone(open)
	}
	return all
}

// Trail returns the texts of the headings on a path.
func Trail(headings []mdx.Heading, path []int) []string {
	trail := make([]string, len(path))
	for depth, i := range path {
		trail[depth] = headings[i].Text
	}
	return trail
}

// WithoutTags is a heading as a site would show it. The import of a page keeps some tags as text.
func WithoutTags(heading string) string {
	if !strings.Contains(heading, "</") {
		return heading
	}
	return mdx.VisibleText(heading)
}

// withoutBadge drops an element that ends a heading, such as <span>New in 2.0</span>.
func withoutBadge(heading string) string {
	if closing := strings.LastIndex(heading, "</"); closing >= 0 && strings.HasSuffix(heading, ">") {
		if opening := strings.LastIndex(heading[:closing], "<"+heading[closing+2:len(heading)-1]); opening > 0 {
			return strings.TrimSuffix(heading[:opening], `\`)
		}
	}
	return heading
}

// WithoutID is a heading's text without a {#id} at its end.
func WithoutID(h mdx.Heading) string {
	if brace := strings.LastIndexByte(h.Text, '{'); h.ID != "" && brace > 0 && strings.Contains(h.Text[brace:], "#"+h.ID) {
		return strings.TrimSpace(h.Text[:brace])
	}
	return h.Text
}

// ShortName is a heading's text without any badge or id.
func ShortName(h mdx.Heading) string {
	if bare := withoutBadge(h.Source); bare != h.Source {
		return mdx.VisibleText(bare)
	}
	return WithoutID(h)
}

// LeadingCode returns the code block that opens a page, if it is what importing
// makes of front matter, and the offset after it.
func LeadingCode(text []byte, code []mdx.Range) (body []byte, end int) {
	if len(code) == 0 || code[0].Start > 0 {
		return nil, 0
	}
	fence, lines, _ := bytes.Cut(bytes.TrimSpace(text[:code[0].End]), []byte("\n"))
	if language := string(bytes.Trim(fence, "` ")); language != "" && language != "yaml" {
		return nil, 0
	}
	return lines[:max(bytes.LastIndexByte(lines, '\n'), 0)], code[0].End
}
