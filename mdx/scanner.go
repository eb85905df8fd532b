package mdx

import (
	"cmp"
	"strings"
)

// scanner is told what the parser meets in its pass over the lines, in place of a whole tree.
type scanner struct {
	keepTexts, skipHeadings bool

	texts     []pendingText
	headings  []Heading
	code      []Range
	anchors   []string
	footnotes []footnote

	sections []section
	// elements has the offsets at which the open tags and ::: blocks of a site begin, by name.
	elements map[string][]int
	// inFootnote says that the latest line of text belonged to the last footnote.
	inFootnote bool
	// lastAnchor is an <a id> that stands alone in the latest paragraph, which names a heading after it.
	lastAnchor string
	spares     []*Block // by depth
}

// section is a heading whose end is not known yet.
type section struct{ heading, depth int }

type footnote struct {
	label string
	lines []string
}

func (s *scanner) read(src string) *parser {
	p := &parser{asRead: true, scan: s, src: withoutLoneCRs(strings.TrimPrefix(src, byteOrderMark))}
	p.structure()
	s.endSections(0, 1, len(p.src))
	if !s.skipHeadings {
		s.finishHeadings(p.defs, len(src)-len(p.src))
	}
	return p
}

func (s *scanner) text(src string, line int) {
	s.lastAnchor, s.inFootnote = "", s.inFootnote && strings.Contains(src, "[^")
	if t, ok := inlineTag(src); ok && t.name == "a" && strings.EqualFold(trim(src[t.size:]), "</a>") {
		s.lastAnchor = t.anchor()
	}
	if s.keepTexts && (strings.Contains(src, "[") || strings.Contains(src, "<") || strings.Contains(src, "{")) {
		s.texts = append(s.texts, pendingText{src: src, line: line})
	}
}

// tag is told of a tag that makes or groups blocks.
func (s *scanner) tag(t tag) {
	if anchor := t.anchor(); anchor != "" && s.keepTexts {
		s.anchors = append(s.anchors, anchor)
	}
}

// startSection tells the scanner of a heading, and returns its index.
func (p *parser) startSection(h Heading) int {
	s, depth := p.scan, len(p.stack)
	h.ID = cmp.Or(h.ID, s.lastAnchor)
	s.lastAnchor, s.inFootnote = "", false
	s.endSections(depth, h.Level, h.Start)
	// A <div> does not make its heading a lesser one, so the section before ends where the <div> begins.
	for i := depth - 1; i > 0 && isWrapper(p.stack[i].tag.name); i-- {
		s.endSections(i, h.Level, p.stack[i].offset)
	}
	s.sections = append(s.sections, section{len(s.headings), depth})
	s.headings = append(s.headings, h)
	return len(s.headings) - 1
}

// endSections ends the open sections that are at least this deep and this low.
func (s *scanner) endSections(depth, level, offset int) {
	s.endWhile(offset, func(open section, h *Heading) bool { return open.depth >= depth && h.Level >= level })
}

func (s *scanner) endWhile(offset int, ends func(section, *Heading) bool) {
	for len(s.sections) > 0 {
		last := s.sections[len(s.sections)-1]
		h := &s.headings[last.heading]
		if !ends(last, h) {
			return
		}
		h.End, s.sections = offset, s.sections[:len(s.sections)-1]
	}
}

// textLine looks at a line of a paragraph. To the service a site's </Tab> is
// text, but an edit of a section must not run on past it.
func (s *scanner) textLine(line string, offset int, isFirst bool) {
	if s.keepTexts {
		s.footnoteLine(line, isFirst)
	}
	name, closes := elementEdge(trimRight(line))
	switch starts := s.elements[name]; {
	case name == "":
	case !closes && s.elements == nil:
		s.elements = map[string][]int{name: {offset}}
	case !closes:
		s.elements[name] = append(starts, offset)
	case len(starts) > 0:
		s.endWhile(offset, func(_ section, h *Heading) bool { return h.Start > starts[len(starts)-1] })
		s.elements[name] = starts[:len(starts)-1]
	}
}

// elementEdge names the tag or ::: block that a line starts by closing, or opens and leaves open.
func elementEdge(line string) (name string, closes bool) {
	if strings.HasPrefix(line, ":::") {
		return ":::", strings.Trim(line, ":") == ""
	} else if !strings.HasPrefix(line, "<") {
		return "", false
	}
	name, closes = strings.CutPrefix(line[1:], "/")
	if end := strings.IndexAny(name, " \t>"); end >= 0 {
		name = name[:end]
	}
	if !closes && (strings.HasSuffix(line, "/>") || strings.Contains(line, "</"+name+">")) {
		return "", false
	}
	return name, closes
}

// footnoteLine gathers footnotes, which to the service are text.
func (s *scanner) footnoteLine(line string, isFirst bool) {
	if label, rest, ok := cutLabel(line); ok && strings.HasPrefix(label, "^") && strings.HasPrefix(rest, ":") {
		s.footnotes, s.inFootnote = append(s.footnotes, footnote{label: label}), true
	} else if isFirst {
		s.inFootnote = false
	}
	s.continueFootnote(line)
}

// continueFootnote adds a line to the footnote that is being read, if there is one.
func (s *scanner) continueFootnote(line string) {
	if s.inFootnote {
		last := &s.footnotes[len(s.footnotes)-1]
		last.lines = append(last.lines, line)
	}
}
