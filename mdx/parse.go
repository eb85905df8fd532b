package mdx

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Parse reads MDX or Markdown. What blocks cannot hold is an [*Error], or else
// is stored as near as can be to what a reader sees: see [Differences].
func Parse(src []byte) ([]*Block, error) { return (&parser{asRead: true}).parseStrictly(string(src)) }

// ParseLinkingImages is like [Parse], but an image that is no file of the page
// becomes a link. The blocks share the memory of src, which must never change.
func ParseLinkingImages(src []byte) ([]*Block, error) {
	return (&parser{asRead: true, linkImages: true}).parseStrictly(borrowed(src))
}

func (p *parser) parseStrictly(src string) ([]*Block, error) {
	blocks := p.parse(src)
	if p.err != nil {
		return nil, p.locatedError()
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
	// asRead leaves out what a reader does not see, such as comments, definitions
	// and the tags of HTML. Otherwise those stay as text, for a search or a merge.
	asRead     bool
	lenient    bool // never fail
	linkImages bool
	src        string
	err        *Error // the first in the text
	errNear    string

	// With either of these the tree is left incomplete.
	scan        *scanner // gets the headings and texts
	noting      bool     // gather differences
	differences []Difference

	line                  int
	offset, lineEnd, next int  // where the line starts and ends, and the next one starts
	afterTag              bool // a tag stands earlier on the line, so the rest is no Markdown block
	beforeTag             bool // a closing tag follows the text that is being read
	closesMidLine         bool // the tag that is being closed has more before it on its line
	stack                 []frame
	matched               int // frames that the current line continues
	tags                  int // frames that are tags
	components            int // unknown tags that are open, and let their content be indented
	ticks                 backticks
	lists                 map[*Block]numbering // by parent
	nextClosers           map[string]int       // the offset of the next of each, or the length of the source

	// At most one leaf is open.
	paragraph paragraph
	code      *codeBlock
	table     *pipeTable
	raw       *rawBlock

	inline    inlineParser
	mayDefine bool // the source may have definitions, for which texts must wait
	texts     []pendingText
	defs      definitions
	defined   []*definition
}

// frame is an open container.
type frame struct {
	block        *Block // takes the children
	tag          tag
	quote        bool
	indent       int        // of an item's content
	wantsText    bool       // a first paragraph is the block's own text
	line, offset int        // of the line that opens it
	literal      bool       // its lines are HTML's text, in which Markdown's marks start no block
	hidden       bool       // a browser does not show it
	titled       bool       // a toggle that has had its summary
	rows         []htmlRow  // of a table
	number       int        // of the next item in an <ol>; in a group of rows, what tells it from the others
	items        []htmlItem // of an <ol>, that get their numbers at its end
	heading      int        // the scanner's index of an HTML heading
}

func (p *parser) parse(src string) []*Block {
	p.src = withoutLoneCRs(strings.TrimPrefix(src, byteOrderMark))
	if !utf8.ValidString(p.src) {
		p.failEncoding()
		p.src = strings.ToValidUTF8(p.src, "\uFFFD")
	}
	p.inline = inlineParser{asRead: p.asRead, lenient: p.lenient, noting: p.noting}
	p.mayDefine = strings.Contains(p.src, "]:")
	root := p.structure()
	for _, text := range p.texts {
		p.resolveText(text)
	}
	if p.asRead {
		p.settleDefinitions(root)
	}
	if !p.noting && strings.Contains(p.src, PicturePrefix) {
		return liftPictures(root.Children)
	}
	return root.Children
}

// withoutLoneCRs takes a CR for the end of a line only in a text that has no LF.
func withoutLoneCRs(src string) string {
	if strings.Contains(src, "\n") {
		return src
	}
	return strings.ReplaceAll(src, "\r", "\n")
}

// structure finds the blocks, and leaves pending the texts that may need a definition.
func (p *parser) structure() *Block {
	root, rest := &Block{}, p.src
	p.stack, p.matched = []frame{{block: root}}, 1
	if body, end := frontMatter(rest); end > 0 {
		source := strings.TrimSuffix(strings.ReplaceAll(body, "\r\n", "\n"), "\n")
		root.Children = []*Block{{Type: Code, Text: Plain(source), Line: 1}}
		p.line, rest = strings.Count(rest[:end], "\n"), rest[end:]
		p.differ(1, "front matter becomes a code block")
	}
	for rest != "" {
		var line string
		p.line, p.offset = p.line+1, len(p.src)-len(rest)
		line, rest = cutLine(rest)
		p.lineEnd, p.next = p.offset+len(line), len(p.src)-len(rest)
		p.readLine(line)
	}
	p.matched, p.offset, p.lineEnd, p.next = 1, len(p.src), len(p.src), len(p.src)
	p.closeUnmatched()
	return root
}

func (p *parser) readLine(line string) {
	line = p.continueContainers(line)
	continues := p.matched == len(p.stack)
	if p.code != nil && continues && p.continueCode(line) || p.continueFormula(line) {
		return
	}
	p.ticks, p.afterTag = backticks{}, false
	if p.raw == nil && trimLeft(line) == "" {
		p.endText()
	}
	for inRaw := p.raw != nil && continues; ; {
		if !inRaw {
			line = p.openContainers(line)
		}
		if inRaw || p.startRaw(line) {
			line, inRaw, p.afterTag = p.continueRaw(line), false, true
			if line == "" {
				return
			}
			continue
		}
		at, closing := p.findClosingTag(line)
		if at < 0 {
			p.leaf(line)
			return
		}
		if text := trimRight(line[:at]); text != "" {
			p.beforeTag = true
			p.leaf(trimLeft(text))
			p.beforeTag = false
		}
		if !closing.closing {
			line, p.afterTag = line[at:], true // A table starts after a cell's text.
			continue
		}
		p.closesMidLine = p.afterTag || trimLeft(line[:at]) != ""
		p.closeTag(closing.name)
		p.closesMidLine = false
		line, p.afterTag = trimLeft(line[at+closing.size:]), true
		if line == "" {
			p.noteLineBelow(closing)
		}
	}
}

// continueContainers removes the marks and indents of the open containers.
func (p *parser) continueContainers(line string) string {
	for p.matched = 1; p.matched < len(p.stack); p.matched++ {
		rest, ok := line, true
		if f := &p.stack[p.matched]; f.quote {
			indent, s := cutIndent(line)
			rest, ok = cutQuote(s, p.code != nil || p.raw != nil || p.paragraph.formula.lines > 0)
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
func (p *parser) inParagraph() bool { return len(p.paragraph.lines) > 0 && p.matched == len(p.stack) }

// onlyTags reports whether the line stands where Markdown's marks start no
// block, so that <td>>5000</td> keeps its sign.
func (p *parser) onlyTags() bool {
	f := &p.stack[p.matched-1]
	return p.afterTag || f.literal || f.block.Type.level() > 0 && f.tag.html
}

// openContainers opens the containers that start the line, and returns the rest.
func (p *parser) openContainers(line string) string {
	for {
		indent, s := cutIndent(line)
		if s == "" || p.isCodeIndent(indent) || !isPunct(s[0]) && !isDigit(s[0]) {
			return line
		}
		rest, isQuote := cutQuote(s, false)
		marker, isItem := cutListMarker(s)
		isItem = isItem && p.startsItem(marker) && !isRule(s)
		t, isTag := blockTag(s)
		switch {
		case !isQuote && !isItem && (!isTag || t.closing), !isTag && p.onlyTags():
			return line
		case p.matched > maxDepth:
			p.fail(p.line, s, fmt.Sprintf("blocks are nested more than %d deep", maxDepth))
			return line
		case isQuote:
			p.push(frame{block: p.addNew(Quote), quote: true})
			line = rest
		case isItem:
			line = p.openItem(marker, indent)
		case p.openTag(t):
			line, p.afterTag = trimLeft(s[t.size:]), true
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
	case p.afterTag || !p.isCodeIndent(indent):
		if !p.startLeaf(s, indent) {
			p.textLine(s)
			p.startFormula(s, indent)
		}
	case len(p.paragraph.lines) > 0:
		p.textLine(s)
		p.startFormula(s, indent)
	default:
		p.startCode("", "", codeIndent)
		p.continueCode(line)
	}
}

// startLeaf starts a block other than a paragraph, if s is one.
func (p *parser) startLeaf(s string, indent int) bool {
	caption, fileID, isImage := imageLine(s)
	_, _, isFence := openingFence(s)
	isCodeInText := isFence && !p.afterTag && p.stack[p.matched-1].literal
	if !isPunct(s[0]) || p.onlyTags() && !isImage && s[0] != '<' && !isCodeInText {
		return false
	}
	if level := underlineLevel(s); level > 0 && p.inParagraph() && p.endUnderlined(level) {
		return true
	}
	if level, text := atxHeading(s); level > 0 {
		p.addHeading(level, text, p.line, p.offset)
	} else if marker, info, ok := openingFence(s); ok {
		p.startCode(marker, info, indent)
	} else if name := trimRight(s); name == "<mermaid>" || name == "<plantuml>" {
		p.startCode("</"+name[1:], strings.Trim(name, "<>"), indent)
	} else if isImage {
		p.add(&Block{Type: Image, Text: Plain(caption), Attrs: Attrs{FileID: fileID}})
		if p.scan != nil {
			p.scan.text(s, p.line)
		}
	} else if isRule(s) {
		p.addNew(Divider)
	} else {
		return p.inParagraph() && p.startTable(s)
	}
	return true
}

// following is the lines that may go on with the text that is being read.
func (p *parser) following() string {
	if p.beforeTag {
		return ""
	}
	return p.src[p.next:]
}

func (p *parser) top() *frame { return &p.stack[len(p.stack)-1] }

func (p *parser) push(f frame) {
	f.line, f.offset = p.line, p.offset
	p.stack = append(p.stack, f)
	p.matched = len(p.stack)
}

// add appends a block to the innermost container that the line continues.
func (p *parser) add(b *Block) *Block {
	p.closeUnmatched()
	b.Line, p.top().wantsText = p.line, false
	p.adopt(b)
	return b
}

// addNew adds an empty block. A scan needs only the latest at each depth, and uses it again.
func (p *parser) addNew(t Type) *Block {
	if p.scan == nil {
		return p.add(&Block{Type: t})
	}
	p.closeUnmatched()
	for len(p.scan.spares) < len(p.stack) {
		p.scan.spares = append(p.scan.spares, &Block{})
	}
	b := p.scan.spares[len(p.stack)-1]
	b.Type, b.Children = t, b.Children[:0]
	return p.add(b)
}

// adopt appends a block to the innermost container. If no tree is wanted, only the last child is kept.
func (p *parser) adopt(b *Block) {
	parent := p.top().block
	if (p.scan != nil || p.noting) && len(p.stack) == 1 {
		parent.Children = parent.Children[:0]
	}
	parent.Children = append(parent.Children, b)
}

// closeUnmatched ends the open leaf, and the containers that the line has left.
func (p *parser) closeUnmatched() {
	switch {
	case len(p.paragraph.lines) > 0:
		if text, line := p.takeParagraph(); text != "" {
			p.addParagraph(text, line)
		}
	case p.raw != nil:
		p.endRaw()
	case p.code != nil:
		p.endCode()
	case p.table != nil:
		p.endTable()
	}
	for len(p.stack) > p.matched {
		if f := p.top(); f.tag.name != "" && !f.tag.html {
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
		p.endWithin(!p.closesMidLine, func(open section, _ *Heading) bool { return open.depth >= len(p.stack) })
	}
	p.stack = p.stack[:len(p.stack)-1]
}
