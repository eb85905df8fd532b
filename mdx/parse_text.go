package mdx

import (
	"slices"
	"strings"
)

// paragraph is the lines of text that the parser is gathering.
type paragraph struct {
	lines        []string
	line, offset int  // of the first
	end          int  // the offset after the last
	afterTag     bool // it starts as HTML's text, and so with no definition
	formula      openFormula
}

// openFormula is a formula of several lines that the parser is within.
type openFormula struct {
	display
	indent int // of its first line
	depth  int // how many containers that line continued
}

// pendingText is a text that may have to wait until all link definitions are known.
type pendingText struct {
	block  *Block
	src    string
	line   int
	inCell bool // of a pipe table
	inHTML bool // in one of HTML's elements, where CommonMark reads no Markdown
}

func (p *parser) textLine(s string) {
	if p.table != nil && p.matched == len(p.stack) {
		if strings.Contains(s, "|") {
			p.addRow(splitRowInto(s, len(p.table.aligns)), p.line)
			return
		}
		p.differ(p.line, "a line with no | is a paragraph after the table, not a row of it")
	}
	if s[0] == '<' {
		p.noteTag(s)
	}
	if len(p.paragraph.lines) == 0 {
		p.closeUnmatched()
		p.paragraph.line, p.paragraph.offset, p.paragraph.afterTag = p.line, p.offset, p.onlyTags()
	}
	if p.scan != nil {
		p.scanEdges(s)
	}
	if p.scan != nil && p.scan.keepTexts {
		p.scanFootnote(s)
	}
	if p.lenient {
		s = trimRight(s)
	}
	p.addLine(s)
}

func (p *parser) addLine(s string) {
	p.paragraph.lines, p.paragraph.end = append(p.paragraph.lines, s), p.lineEnd
}

// startFormula looks for a formula that the latest line of text opens.
func (p *parser) startFormula(s string, indent int) {
	if len(p.paragraph.lines) > 0 {
		p.paragraph.formula = openFormula{displayAt(s, p.following()), indent, p.matched}
	}
}

// continueFormula reports whether the line belongs to a formula in the open paragraph.
func (p *parser) continueFormula(line string) bool {
	f := &p.paragraph.formula
	if f.lines == 0 {
		return false
	}
	// People seldom indent all of a formula as far as its item.
	isQuote := func(f frame) bool { return f.quote }
	if p.matched < f.depth && (!f.fenced || slices.ContainsFunc(p.stack[p.matched:f.depth], isQuote)) {
		f.lines = 0
		return false
	}
	f.lines--
	line, _ = dedent(line, f.indent)
	p.addLine(line)
	return true
}

// joinLines joins lines, the last of which ends at an offset. It makes no copy of what the source has whole.
func (p *parser) joinLines(lines []string, end int) string {
	start := end + 1
	for _, line := range slices.Backward(lines) {
		next := start
		start -= len(line) + 1
		if start < 0 || p.src[start:next-1] != line || next <= end && p.src[next-1] != '\n' {
			return strings.Join(lines, "\n")
		}
	}
	return p.src[min(start, end):end]
}

// takeParagraph ends the open paragraph, and returns its text after any definitions.
func (p *parser) takeParagraph() (text string, line int) {
	text, line = p.joinLines(p.paragraph.lines, p.paragraph.end), p.paragraph.line
	p.paragraph.lines, p.paragraph.formula.lines = p.paragraph.lines[:0], 0
	for {
		d, size := readDefinition(text)
		if size == 0 || p.paragraph.afterTag || !p.addDefinition(d, line) {
			return text, line
		}
		text, line = text[size:], line+strings.Count(text[:size], "\n")
	}
}

// endUnderlined makes a heading of the open paragraph, unless that is all definitions.
func (p *parser) endUnderlined(level int) bool {
	text, line := p.takeParagraph()
	if text == "" {
		return false
	}
	rest := p.src[p.paragraph.offset:]
	for range line - p.paragraph.line {
		_, rest = cutLine(rest)
	}
	p.addHeading(level, trimRight(text), line, len(p.src)-len(rest))
	return true
}

func (p *parser) addHeading(level int, text string, line, offset int) {
	b := p.addNew(p.headingType(level, line))
	b.Line = line
	if p.scan != nil {
		p.startSection(Heading{Level: level, Source: text, Line: line, Start: offset, Body: p.next})
	}
	p.setText(pendingText{block: b, src: text, line: line})
}

func (p *parser) headingType(level, line int) Type {
	if level == 6 {
		p.differ(line, "a heading of level 6 becomes one of level 5")
	}
	return [...]Type{Heading1, Heading2, Heading3, Heading4, Heading5, Heading5}[level-1]
}

func (p *parser) addParagraph(text string, line int) {
	f := p.top()
	b := f.block
	switch {
	case f.wantsText && b.Type.level() > 0:
		text = strings.ReplaceAll(trimRight(text), "\n", " ")
		if p.scan != nil {
			p.scan.headings[f.heading].Source = text
		}
	case f.wantsText:
	case p.scan != nil:
		if last := lastChild(b); last != nil && last.Type == Numbered {
			last.Type = Paragraph // All that matters is that the list has ended.
		}
	default:
		b = &Block{Type: Paragraph, Line: line}
		p.adopt(b)
	}
	f.wantsText = false
	isHTML := f.tag.html || f.tag.name == "td" || f.tag.name == "th" || f.tag.name == "summary" || f.tag.name == "p"
	p.setText(pendingText{block: b, src: text, line: line, inHTML: isHTML})
}

func (p *parser) setText(text pendingText) {
	if p.scan != nil {
		p.scan.text(text.src, text.line)
		return
	}
	b := text.block
	src, attrs := cutSuffixAttrs(text.src, b.Type)
	if attrs != nil {
		b.Color, b.Align = attrs.get("color"), attrs.get("align")
		b.DueDate, b.DueTime = attrs.get("due"), attrs.get("time")
		for id := range strings.FieldsFuncSeq(attrs.get("assignees"), func(r rune) bool { return r == ',' }) {
			b.Assignees = append(b.Assignees, Assignee{StaffID: id})
		}
	}
	text.src = src
	if p.mayDefine && strings.Contains(src, "[") {
		p.texts = append(p.texts, text)
	} else if src != "" {
		p.resolveText(text)
	}
}

// resolveText gives a block its text, after any number that it has already.
func (p *parser) resolveText(text pendingText) {
	b, inline := text.block, &p.inline
	inline.plain, inline.defs = b.Type == Task, p.defs
	spans := inline.parse(text.src)
	lines := lineCounter{text: text.src, line: text.line}
	for _, l := range inline.links {
		if l.kind == ImageLink && !p.linkImages {
			rest, _ := cutLine(text.src[l.offset:])
			p.fail(lines.at(l.offset), rest,
				"an image must be a file of the page, alone on its line as ![caption](file_id); drop the ! to link to it")
			break
		}
	}
	if inline.keptUnseen {
		p.keepUnseen(text.line)
	}
	if p.noting {
		slices.SortStableFunc(inline.notes, func(a, b note) int { return a.offset - b.offset })
		for _, n := range inline.notes {
			p.differences = append(p.differences, Difference{lines.at(n.offset), n.message})
		}
		p.compareReadings(text, spans)
		return
	}
	b.Text = afterNumber(b.Text.String(), spans)
}

// afterNumber puts an item's number, if there is one, before its text.
func afterNumber(number string, text Text) Text {
	switch {
	case number == "":
		return text
	case len(text) == 0:
		return Plain(number)
	}
	return append(Plain(number+" "), text...).joined()
}

// lineCounter finds the lines of offsets in a text, quickly if they come in order.
type lineCounter struct {
	text         string
	line, offset int
}

func (c *lineCounter) at(offset int) int {
	if offset < c.offset {
		return c.line - strings.Count(c.text[offset:c.offset], "\n")
	}
	c.line += strings.Count(c.text[c.offset:offset], "\n")
	c.offset = offset
	return c.line
}

// addDefinition takes in a link's definition, and reports whether the paragraph is rid of it.
func (p *parser) addDefinition(d *definition, line int) bool {
	if p.defs == nil {
		p.defs = definitions{}
	}
	d.line = line
	p.defs.add(d)
	p.defined = append(p.defined, d)
	if p.asRead && (!d.mayBeProse() || p.scan != nil) {
		p.endList()
		return true
	}
	p.keepUnseen(line)
	if p.top().wantsText {
		d.inText = true
		return false
	}
	d.block = &Block{Type: Paragraph, Text: Plain(d.source), Line: line}
	p.adopt(d.block)
	return true
}

// settleDefinitions removes the paragraphs of those that links have used.
func (p *parser) settleDefinitions(root *Block) {
	used := map[*Block]bool{}
	for _, d := range p.defined {
		switch {
		case d.inText || d.block != nil && !d.used:
			p.differ(d.line, "%s is kept as text, though CommonMark would hide it as a link's definition", d.source)
		case !d.used:
			p.differ(d.line, "the definition of [%s] is dropped, as no link uses it", d.label)
		case d.block != nil:
			used[d.block] = true
		}
	}
	if len(used) > 0 {
		removeBlocks(root, used)
	}
}

func removeBlocks(parent *Block, unwanted map[*Block]bool) {
	kept := parent.Children[:0]
	for i, b := range parent.Children {
		removeBlocks(b, unwanted)
		if unwanted[b] {
			b.Text = nil
			partsLists := len(kept) > 0 && kept[len(kept)-1].Type == Numbered && i+1 < len(parent.Children) && parent.Children[i+1].Type == Numbered
			if !partsLists && len(b.Children) == 0 {
				continue
			}
		}
		kept = append(kept, b)
	}
	parent.Children = kept
}
