package mdx

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Parse reads MDX or Markdown. What blocks cannot hold is an [*Error].
func Parse(src []byte) ([]*Block, error) { return new(parser).parseStrictly(src) }

// ParseLinkingImages is like [Parse], but an image that is no file of the page becomes a link.
func ParseLinkingImages(src []byte) ([]*Block, error) {
	return (&parser{linkImages: true}).parseStrictly(src)
}

func (p *parser) parseStrictly(src []byte) ([]*Block, error) {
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
	lenient    bool
	linkImages bool
	src        string
	err        *Error // the first in the text
	errNear    string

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
	indent    int  // of an item's content
	wantsText bool // a first paragraph is the block's own text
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
	if !strings.Contains(src, "\n") {
		src = strings.ReplaceAll(src, "\r", "\n") // Only then is a lone CR the end of a line.
	}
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
		case p.openTag(t):
			line = trimLeft(s[t.size:])
		default:
			return line
		}
	}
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
	} else if name := trimRight(s); name == "<mermaid>" || name == "<plantuml>" {
		p.startCode("</"+name[1:], strings.Trim(name, "<>"), indent)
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
