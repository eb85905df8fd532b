// Package passage cuts a page into the stretches that search ranks and shows.
//
// An index names a passage by its place in [Split]'s result, so a change to
// where pages are cut needs a new version of the stored index and of the vectors.
package passage

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"lx/internal/search/wikitext"
	"lx/mdx"
)

const (
	// Size is the length of a usual passage. One ends at the first blank line past Size, or at any line past twice that.
	Size = 900
	// A line longer than longestLine counts as many lines of pieceSize.
	longestLine = 4 * Size
	pieceSize   = Size / 2
	// LongestWord is how many bytes a cut gives up so as not to fall inside a word.
	LongestWord = 20
)

// Passage is a stretch of a page under one heading.
type Passage struct {
	// Start and End are offsets in the page. Body is where the text after any heading starts.
	Start, Body, End int
	// Trail has the headings above it, and its own last.
	Trail []string
	// Name is the last heading of the trail, without any badge.
	Name string
	// FrontMatter says that it is the page's metadata.
	FrontMatter bool
}

// HasHeading reports whether the passage starts with the last heading of its trail.
func (p Passage) HasHeading() bool { return p.Start < p.Body }

// IsMarkdown reports whether a file's name is that of a page in Markdown or MDX.
func IsMarkdown(name string) bool {
	extension := path.Ext(name)
	return strings.EqualFold(extension, ".mdx") || strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown")
}

// Split cuts a [Clean] text at its headings, if it has any, and long sections at their paragraphs.
func Split(name string, text []byte) (all []Passage) {
	var headings []mdx.Heading
	var code []mdx.Range
	start := 0
	if wikitext.Is(name) {
		headings, code = wikitext.Layout(text)
	} else if hasHeadings(name) {
		headings, code = mdx.Layout(text)
		_, start = mdx.FrontMatter(text)
		if start == 0 && len(headings) > 0 {
			_, start = LeadingCode(text, code)
		}
		all = appendParts(all, text, code, Passage{End: start, FrontMatter: true})
	}
	next := Passage{Start: start, Body: start, End: len(text)}
	for i, path := range Paths(headings) {
		h := headings[i]
		if h.SharedLine == h.Line {
			h.Body = h.Start
		}
		next.End = h.Start
		all = appendParts(all, text, code, next)
		next = Passage{Start: h.Start, Body: h.Body, End: len(text), Trail: Trail(headings, path), Name: ShortName(h)}
	}
	return appendParts(all, text, code, next)
}

func inCode(code []mdx.Range, offset int) bool {
	after, _ := slices.BinarySearchFunc(code, offset, func(r mdx.Range, offset int) int { return r.End - offset - 1 })
	return after < len(code) && code[after].Start <= offset
}

func appendParts(all []Passage, text []byte, code []mdx.Range, whole Passage) []Passage {
	if whole.Start >= whole.End || len(bytes.TrimSpace(text[whole.Start:whole.End])) == 0 {
		return all
	}
	part := whole
	part.End = whole.Body
	for line := range boundedLines(text[whole.Body:whole.End]) {
		part.End += len(line)
		size := part.End - part.Start
		endsParagraph := size > Size && len(bytes.TrimSpace(line)) == 0 && !inCode(code, part.End)
		if (endsParagraph || size > 2*Size) && whole.End-part.End > Size/4 {
			all = append(all, part)
			part.Start, part.Body = part.End, part.End
		}
	}
	return append(all, part)
}

// boundedLines yields text's lines, a long one in pieces that end at a space where they can.
func boundedLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			for long := len(line) > longestLine; long && len(line) > pieceSize; {
				end := cutBefore(line, pieceSize)
				if !yield(line[:end]) {
					return
				}
				line = line[end:]
			}
			if !yield(line) {
				return
			}
		}
	}
}

// cutBefore returns a place at or just before end that is between words, or else between characters.
func cutBefore(text []byte, end int) int {
	if space := bytes.LastIndexByte(text[end-LongestWord:end], ' '); space >= 0 {
		return end + space + 1 - LongestWord
	}
	for least := end - utf8.UTFMax; end > least && !utf8.RuneStart(text[end]); {
		end--
	}
	return end
}
