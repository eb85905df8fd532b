package mdx

import (
	"bytes"
	"slices"
	"strings"
	"unsafe"
)

// LinkKind tells the forms of [Link] apart.
type LinkKind int

// The kinds of link.
const (
	TextLink     LinkKind = iota // inline, by reference, <url> or <a href>
	ImageLink                    // the target is a URL, a path or a file id
	EntryMention                 // the target is an entry id
)

// Link is one link of a page.
type Link struct {
	Kind         LinkKind
	Target, Text string
	Line         int
}

// Heading is a heading and its section. The section reaches to the next heading
// of the same or a higher level, but never out of a quote, item or tag.
type Heading struct {
	Level int    // 1 to 6
	Text  string // without markup
	Line  int
	// Byte offsets: the heading's first line, the line after its last, and the
	// end of the section.
	Start, Body, End int
}

// Outline returns the headings of any Markdown or MDX, in order.
func Outline(src []byte) []Heading {
	var s scanner
	p := s.read(borrowed(src))
	bom := len(src) - len(p.src)
	inline := inlineParser{defs: p.defs}
	for i := range s.headings {
		h := &s.headings[i]
		_, rest := cutLine(p.src[h.Body:])
		h.Start, h.Body = h.Start+bom, len(src)-len(rest)
		h.End = max(h.End+bom, h.Body)
		if h.Text, _ = cutSuffixAttrs(h.Text, Heading1); hasMarkup(h.Text) {
			h.Text = inline.parse(h.Text).String()
		}
		h.Text = strings.Clone(strings.ReplaceAll(h.Text, "\n", " ")) // let the source go
	}
	return s.headings
}

// Links returns the links, images and entry mentions outside code, in order.
// A link by reference has the line where it is used.
func Links(src []byte) []Link {
	s := scanner{keepTexts: true}
	inline := inlineParser{defs: s.read(string(src)).defs}
	var found []foundLink
	var links []Link
	inline.onLink = func(l foundLink) {
		found = append(found, foundLink{l.kind, l.url, []piece{{text: joinPieces(l.text)}}, l.offset})
	}
	for _, text := range s.texts {
		found = found[:0]
		inline.read(text.src)
		slices.SortStableFunc(found, func(a, b foundLink) int { return a.offset - b.offset })
		line, counted := text.line, 0
		for _, l := range found {
			line, counted = line+strings.Count(text.src[counted:l.offset], "\n"), l.offset
			links = append(links, Link{l.kind, l.url, strings.ReplaceAll(l.text[0].text, "\n", " "), line})
		}
	}
	return links
}

// FrontMatter returns the YAML between the --- lines at the start of a text,
// and the offset after the closing line. The offset is 0 if there is none.
func FrontMatter(src []byte) (yaml []byte, end int) {
	text := bytes.TrimPrefix(src, []byte(byteOrderMark))
	if !bytes.HasPrefix(text, []byte("---")) {
		return nil, 0
	}
	body, end := frontMatter(borrowed(text))
	if end == 0 {
		return nil, 0
	}
	return []byte(body), end + len(src) - len(text)
}

// borrowed is src with no copy, for a caller that keeps no part of it.
func borrowed(src []byte) string { return unsafe.String(unsafe.SliceData(src), len(src)) }

// scanner takes from the parser's pass over the lines only what it needs.
type scanner struct {
	keepTexts bool
	texts     []pendingText
	headings  []Heading
	open      []section
}

// section is a heading whose end is not known yet.
type section struct{ heading, depth int }

func (s *scanner) read(src string) *parser {
	p := &parser{lenient: true, scan: s, src: strings.TrimPrefix(src, byteOrderMark)}
	p.structure()
	s.endSections(0, 1, len(p.src))
	return p
}

func (s *scanner) text(src string, line int) {
	if s.keepTexts && (strings.Contains(src, "[") || strings.Contains(src, "<")) {
		s.texts = append(s.texts, pendingText{src: src, line: line})
	}
}

func (s *scanner) heading(h Heading, depth int) {
	s.endSections(depth, h.Level, h.Start)
	s.open = append(s.open, section{len(s.headings), depth})
	s.headings = append(s.headings, h)
}

// endSections ends the open sections that are at least this deep and this low.
func (s *scanner) endSections(depth, level, offset int) {
	for len(s.open) > 0 {
		last := s.open[len(s.open)-1]
		h := &s.headings[last.heading]
		if last.depth < depth || h.Level < level {
			return
		}
		h.End, s.open = offset, s.open[:len(s.open)-1]
	}
}

// frontMatter returns the YAML at the start of s and the offset after its
// closing line, or 0. A rule that a blank line follows opens none.
func frontMatter(s string) (body string, end int) {
	first, start := cutLine(s)
	if second, _ := cutLine(start); trimRight(first) != "---" || trim(second) == "" {
		return "", 0
	}
	for rest := start; rest != ""; {
		line, next := cutLine(rest)
		if line = trimRight(line); line == "---" || line == "..." {
			return strings.TrimSuffix(start, rest), len(s) - len(next)
		}
		rest = next
	}
	return "", 0
}
