package mdx

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Error says what, and where in a text, cannot be stored.
type Error struct {
	Line, Column int // from 1; Column counts characters, and is 0 for a whole block
	Message      string
}

func (e *Error) Error() string {
	if e.Column == 0 {
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// Parse reads MDX or Markdown. What blocks cannot hold is an [*Error].
func Parse(src []byte) ([]*Block, error) {
	p := &parser{}
	blocks := p.parse(string(src))
	if p.err != nil {
		return nil, p.locatedError()
	}
	if len(p.defined) > 0 {
		blocks = p.withoutDefinitions(blocks)
	}
	return blocks, nil
}

// Import is like [Parse], but never fails: what blocks cannot hold becomes
// text or a link, so that every word of the source is still there to find.
func Import(src []byte) []*Block {
	return (&parser{lenient: true}).parse(string(src))
}

// maxDepth is how many quotes, items and tags may be open at once.
const maxDepth = 256

// parser reads lines into blocks, in the way that CommonMark describes: a line
// continues some of the open containers, may open more, and ends in a leaf.
// It is not goldmark because that has no JSX, cannot keep a*b or **注意：**请
// as they are, and adds over half a millisecond to every start of lx.
type parser struct {
	lenient bool
	src     string
	err     *Error // the first in the text
	errNear string

	scan *scanner // if set, it gets the headings and texts, and the tree is left incomplete

	line       int
	offset     int // of the line
	stack      []frame
	matched    int // frames that the current line continues
	tags       int // frames that are tags
	components int // unknown tags that are open, and let their content be indented
	ticks      backticks

	// At most one leaf is open.
	paragraph       []string
	paragraphLine   int
	paragraphOffset int
	code            *codeBlock
	table           *pipeTable

	texts   []pendingText
	defs    definitions
	defined map[*Block]*target // the paragraphs that hold definitions
}

// frame is an open container.
type frame struct {
	block     *Block // takes the children
	tag       tag
	quote     bool
	indent    int    // of an item's content
	wantsText bool   // a first paragraph is the block's own text
	line      int
	titled    bool  // a toggle that has had its summary
	rowStarts []int // in a table
}

// pendingText is a text that waits until all link definitions are known.
type pendingText struct {
	block *Block
	src   string
	line  int
}

func (p *parser) parse(src string) []*Block {
	p.src = strings.TrimPrefix(src, byteOrderMark)
	if !utf8.ValidString(p.src) {
		p.failEncoding()
		p.src = strings.ToValidUTF8(p.src, "\uFFFD")
	}
	root := p.structure()
	p.resolveTexts()
	return root.Children
}

// structure finds the blocks, and leaves their texts pending.
func (p *parser) structure() *Block {
	root, rest := &Block{}, p.src
	p.stack, p.matched = []frame{{block: root}}, 1
	if body, end := frontMatter(rest); end > 0 {
		source := strings.TrimSuffix(strings.ReplaceAll(body, "\r\n", "\n"), "\n")
		root.Children = []*Block{{Type: Code, Text: Plain(source), Line: 1}}
		p.line, rest = strings.Count(rest[:end], "\n"), rest[end:]
	}
	for rest != "" {
		var line string
		p.line, p.offset = p.line+1, len(p.src)-len(rest)
		line, rest = cutLine(rest)
		p.readLine(line)
	}
	p.matched, p.offset = 1, len(p.src)
	p.closeUnmatched()
	return root
}

func (p *parser) readLine(line string) {
	line = p.continueContainers(line)
	if p.code != nil && p.matched == len(p.stack) && p.continueCode(line) {
		return
	}
	for p.ticks = (backticks{}); ; {
		line = p.openContainers(line)
		at, closing := p.findClosingTag(line)
		if at < 0 {
			p.leaf(line)
			return
		}
		if text := trimRight(line[:at]); text != "" {
			p.leaf(trimLeft(text))
		}
		p.closeTag(closing.name)
		line = trimLeft(line[at+closing.size:])
	}
}

// continueContainers removes the marks and indents of the open containers.
func (p *parser) continueContainers(line string) string {
	for p.matched = 1; p.matched < len(p.stack); p.matched++ {
		rest, ok := line, true
		if f := &p.stack[p.matched]; f.quote {
			indent, s := cutIndent(line)
			rest, ok = cutQuote(s)
			ok = ok && !p.isCodeIndent(indent)
		} else if f.indent > 0 {
			rest, ok = dedent(line, f.indent)
			ok = ok || rest == ""
		}
		if !ok {
			break
		}
		line = rest
	}
	return line
}

// isCodeIndent is never true directly inside a tag, where indent means nothing.
func (p *parser) isCodeIndent(indent int) bool {
	return indent >= codeIndent && p.stack[p.matched-1].tag.name == "" && p.components == 0
}

// inParagraph reports whether the line stands level with an open paragraph.
func (p *parser) inParagraph() bool { return len(p.paragraph) > 0 && p.matched == len(p.stack) }

// openContainers opens the containers that start the line, and returns the rest.
func (p *parser) openContainers(line string) string {
	for {
		indent, s := cutIndent(line)
		if s == "" || p.isCodeIndent(indent) || !isPunct(s[0]) && !isDigit(s[0]) {
			return line
		}
		rest, isQuote := cutQuote(s)
		marker, isItem := cutListMarker(s)
		isItem = isItem && p.startsItem(marker) && !isRule(s)
		t, isTag := blockTag(s)
		switch {
		case !isQuote && !isItem && (!isTag || t.closing):
			return line
		case p.matched > maxDepth:
			p.fail(p.line, s, fmt.Sprintf("blocks are nested more than %d deep", maxDepth))
			return line
		case isQuote:
			p.push(frame{block: p.add(&Block{Type: Quote}), quote: true})
			line = rest
		case isItem:
			line = p.openItem(marker, indent)
		case p.openTag(t, trim(s[t.size:]) == "", indent):
			line = trimLeft(s[t.size:])
		default:
			return line
		}
	}
}

func (p *parser) afterNumbered() bool {
	siblings := p.stack[p.matched-1].block.Children
	return len(siblings) > 0 && siblings[len(siblings)-1].Type == Numbered
}

func (p *parser) startsItem(m listMarker) bool {
	if p.inParagraph() {
		return m.interrupts()
	}
	return m.number <= maxListStart || p.afterNumbered()
}

func (p *parser) openItem(m listMarker, indent int) string {
	column, line := m.content(indent)
	f := frame{block: &Block{Type: Bulleted}, indent: column, wantsText: true}
	done, name, isTask := cutTaskBox(line)
	switch {
	case isTask:
		f.block.Type, f.block.Done, f.wantsText, line = Task, done, name != "", name
	case m.number >= 0 && m.number != 1 && p.lenient && !p.afterNumbered():
		return p.openUnlisted(m.text, line, column)
	case m.number >= 0:
		f.block.Type = Numbered
	}
	p.add(f.block)
	p.push(f)
	return line
}

// openUnlisted keeps as text a number that a list would change.
func (p *parser) openUnlisted(number, line string, column int) string {
	p.closeUnmatched()
	p.push(frame{block: p.top().block, indent: column})
	if startsBlock(trimLeft(line), false) {
		p.textLine(`\` + number)
		p.closeUnmatched()
		return line
	}
	return `\` + number + " " + line
}

// leaf reads what is left of a line inside its containers.
func (p *parser) leaf(line string) {
	indent, s := cutIndent(line)
	switch {
	case s == "":
		p.closeUnmatched()
	case !p.isCodeIndent(indent):
		if !p.startLeaf(s, indent) {
			p.textLine(s)
		}
	case len(p.paragraph) > 0:
		p.textLine(s)
	default:
		p.startCode("", "", codeIndent)
		p.continueCode(line)
	}
}

// startLeaf starts a block other than a paragraph, if s is one.
func (p *parser) startLeaf(s string, indent int) bool {
	if !isPunct(s[0]) {
		return false
	}
	if level := underlineLevel(s); level > 0 && p.inParagraph() {
		text := trimRight(strings.Join(p.paragraph, "\n"))
		p.paragraph = p.paragraph[:0]
		p.addHeading(level, text, p.paragraphLine, p.paragraphOffset)
	} else if level, text := atxHeading(s); level > 0 {
		p.addHeading(level, text, p.line, p.offset)
	} else if marker, info, ok := openingFence(s); ok {
		p.startCode(marker, info, indent)
	} else if caption, fileID, ok := imageLine(s); ok {
		p.add(&Block{Type: Image, Text: Plain(caption), Attrs: Attrs{FileID: fileID}})
		if p.scan != nil {
			p.scan.text(s, p.line)
		}
	} else if isRule(s) {
		p.add(&Block{Type: Divider})
	} else {
		return p.inParagraph() && p.startTable(s) || p.addDefinition(s)
	}
	return true
}

func (p *parser) addHeading(level int, text string, line, offset int) {
	b := p.add(&Block{Type: [...]Type{Heading1, Heading2, Heading3, Heading4, Heading5, Heading5}[level-1]})
	b.Line = line
	if p.scan != nil {
		p.scan.heading(Heading{Level: level, Text: text, Line: line, Start: offset, Body: p.offset}, len(p.stack))
	}
	p.setText(b, text, line)
}

// addDefinition keeps a link definition as a paragraph, until a link uses it.
func (p *parser) addDefinition(s string) bool {
	label, t, ok := definition(s)
	if !ok || len(p.paragraph) > 0 || p.top().wantsText {
		return false
	}
	if p.defs == nil {
		p.defs, p.defined = definitions{}, map[*Block]*target{}
	}
	p.defs.add(label, t)
	p.defined[p.add(&Block{Type: Paragraph, Text: Plain(trimRight(s))})] = t
	return true
}

func (p *parser) withoutDefinitions(blocks []*Block) []*Block {
	return slices.DeleteFunc(blocks, func(b *Block) bool {
		b.Children = p.withoutDefinitions(b.Children)
		return p.defined[b] != nil && p.defined[b].used && len(b.Children) == 0
	})
}

func (p *parser) textLine(s string) {
	if p.table != nil && p.matched == len(p.stack) && strings.Contains(s, "|") {
		p.addRow(splitRow(s), p.line)
		return
	}
	if s[0] == '<' {
		p.noteTag(s)
	}
	if len(p.paragraph) == 0 {
		p.closeUnmatched()
		p.paragraphLine, p.paragraphOffset = p.line, p.offset
	}
	if p.lenient {
		s = trimRight(s)
	}
	p.paragraph = append(p.paragraph, s)
}

func (p *parser) top() *frame { return &p.stack[len(p.stack)-1] }

func (p *parser) push(f frame) {
	f.line = p.line
	p.stack = append(p.stack, f)
	p.matched = len(p.stack)
}

// add appends a block to the innermost container that the line continues.
func (p *parser) add(b *Block) *Block {
	p.closeUnmatched()
	f := p.top()
	b.Line, f.wantsText = p.line, false
	f.block.Children = append(f.block.Children, b)
	return b
}

// closeUnmatched ends the open leaf, and the containers that the line has left.
func (p *parser) closeUnmatched() {
	switch {
	case len(p.paragraph) > 0:
		p.addParagraph(strings.Join(p.paragraph, "\n"), p.paragraphLine)
		p.paragraph = p.paragraph[:0]
	case p.code != nil:
		p.endCode()
	case p.table != nil:
		p.endTable()
	}
	for len(p.stack) > p.matched {
		if f := p.top(); f.tag.name != "" {
			p.fail(f.line, "<", fmt.Sprintf("<%s> is never closed; add </%[1]s>, or write \\<%[1]s> for text", f.tag.name))
		}
		p.pop()
	}
}

func (p *parser) pop() {
	if f := p.top(); f.tag.name != "" {
		p.tags--
		p.finishTag(f)
	}
	if p.scan != nil {
		p.scan.endSections(len(p.stack), 1, p.offset)
	}
	p.stack = p.stack[:len(p.stack)-1]
}

func (p *parser) addParagraph(text string, line int) {
	f := p.top()
	b := f.block
	if p.scan != nil {
		f.wantsText = false
		p.scan.text(text, line)
		return
	}
	if f.wantsText {
		f.wantsText = false
	} else {
		b = &Block{Type: Paragraph, Line: line}
		f.block.Children = append(f.block.Children, b)
	}
	p.setText(b, text, line)
}

func (p *parser) setText(b *Block, src string, line int) {
	if p.scan != nil {
		p.scan.text(src, line)
		return
	}
	src, attrs := cutSuffixAttrs(src, b.Type)
	if attrs != nil {
		b.Color, b.Align = attrs.get("color"), attrs.get("align")
		b.DueDate, b.DueTime = attrs.get("due"), attrs.get("time")
		for id := range strings.FieldsFuncSeq(attrs.get("assignees"), func(r rune) bool { return r == ',' }) {
			b.Assignees = append(b.Assignees, Assignee{StaffID: id})
		}
	}
	if src != "" {
		p.texts = append(p.texts, pendingText{b, src, line})
	}
}

func (p *parser) resolveTexts() {
	var text pendingText
	inline := inlineParser{lenient: p.lenient, defs: p.defs}
	failed := p.lenient
	inline.onLink = func(l foundLink) {
		if l.kind == ImageLink && !failed {
			failed = true
			rest, _ := cutLine(text.src[l.offset:])
			p.fail(text.line+strings.Count(text.src[:l.offset], "\n"), rest,
				"an image must be a file of the page, alone on its line as ![caption](file_id); drop the ! to link to it")
		}
	}
	for _, text = range p.texts {
		inline.plain = text.block.Type == Task
		text.block.Text = inline.parse(text.src)
	}
}

// fail notes an error at the place in a line where near stands.
func (p *parser) fail(line int, near, message string) {
	if !p.lenient && (p.err == nil || line < p.err.Line) {
		p.err, p.errNear = &Error{Line: line, Message: message}, near
	}
}

// locatedError gives the error its column.
func (p *parser) locatedError() *Error {
	var line string
	for n, rest := 0, p.src; n < p.err.Line; n++ {
		line, rest = cutLine(rest)
	}
	p.err.Column = 1 + utf8.RuneCountInString(line[:max(strings.Index(line, p.errNear), 0)])
	return p.err
}

func (p *parser) failEncoding() {
	for i, r := range p.src {
		if r == utf8.RuneError && !strings.HasPrefix(p.src[i:], "\uFFFD") {
			p.fail(1+strings.Count(p.src[:i], "\n"), "\uFFFD", "the text is not UTF-8")
			return
		}
	}
}
