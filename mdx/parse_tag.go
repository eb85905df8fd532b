package mdx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// openTag handles an opening or self-closing tag, or reports that it is text.
func (p *parser) openTag(t tag) bool {
	if t.html {
		return p.openHTML(t)
	} else if Type(t.name).isFenced() {
		return false // a leaf
	}
	b := tagBlock(t)
	if b != nil && b.Type.Leaf() && (!t.selfClosing || len(b.Text) == 0 && t.attrs.get("src") != "") {
		return false // HTML's own <image> or <video>
	}
	if p.lenient && t.name == "p" && len(t.attrs) > 0 {
		return false
	}
	p.closeUnmatched()
	if p.openHidden(t) {
		return true
	}
	if t.name == "p" && t.selfClosing {
		p.addParagraph("", p.line)
		return true
	}
	f := frame{block: p.top().block, tag: t}
	switch siblings := f.block.Children; {
	case b != nil:
		f.block = p.add(b)
		if title := t.attrs.get("title"); title != "" && b.Type.holdsContent() {
			b.Children = []*Block{{Type: Paragraph, Text: Plain(title), Line: p.line}}
		}
	case t.name == "summary":
		f.wantsText = f.block.Type == Toggle && len(siblings) == 0 && !p.top().titled
		p.top().titled = true
	case t.name == "p" && p.top().tag.name != "":
		f.wantsText, f.heading, p.top().wantsText = p.top().wantsText, p.top().heading, false
	case t.name == "indent" && len(siblings) > 0:
		f.block = siblings[len(siblings)-1]
	}
	p.noteIndentedCell(t.name)
	switch t.name {
	case "table":
		f.rows = []htmlRow{{}}
	case "thead", "tbody", "tfoot":
		f.number = 1 + len(f.block.Children)
	case "tr", "th":
		p.noteRow(t.name)
	}
	p.pushTag(f)
	return true
}

func (p *parser) pushTag(f frame) {
	if p.scan != nil {
		p.scan.tag(f.tag)
	}
	p.endList()
	f.literal = p.startsText(f.tag)
	p.push(f)
	p.tags++
	if f.tag.selfClosing {
		p.closeTag(f.tag.name)
	}
}

// tagBlock returns the block that a tag makes, or nil if it only groups others.
func tagBlock(t tag) *Block {
	a := t.attrs
	switch t.name {
	case "callout":
		return &Block{Type: Callout, Attrs: Attrs{Icon: a.get("icon"), Color: a.get("color")}}
	case "details":
		return &Block{Type: Toggle, Attrs: Attrs{Color: a.get("color")}}
	case "columns":
		return &Block{Type: ColumnList}
	case "column":
		return &Block{Type: Column, Attrs: Attrs{Width: ratio(a.get("width"))}}
	case "table":
		return &Block{Type: Table}
	case "td", "th":
		return &Block{Type: TableCell, Attrs: Attrs{Align: a.get("align"), Rows: rowSpan(a), Columns: a.count("colspan")}}
	case "task":
		return &Block{Type: Task, Text: Plain(a.get("name")), Attrs: Attrs{Done: a.get("checked") == "true"}}
	case "image", "attachment", "video":
		return &Block{Type: Type(t.name), Text: Plain(a.get(Type(t.name).textAttr())), Attrs: Attrs{FileID: a.get("file-id"), Origin: a.get("origin")}}
	case "block":
		b := &Block{Type: Type(a.get("type")), ID: a.get("id"), Text: Plain(a.get("text"))}
		if b.Type.Known() && b.Type != Quote {
			b.Type = "" // a known type has its own syntax
		}
		return b
	}
	return nil
}

// ratio reads "0.3" or "30%".
func ratio(s string) float64 {
	s, percent := strings.CutSuffix(s, "%")
	n, err := strconv.ParseFloat(trim(s), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	if percent {
		return n / 100
	}
	return n
}

// noteTag looks at a line of text that starts like a tag.
func (p *parser) noteTag(s string) {
	if t, ok := blockTag(s); ok && t.closing && !t.html && t.name != "video" {
		p.fail(p.line, s, fmt.Sprintf("</%s> closes nothing; write \\</%[1]s> for text", t.name))
	}
	s = trimRight(s)
	if p.noting && len(p.paragraph.lines) == 0 {
		p.noteHTMLStart(s)
	}
	name, closing := strings.CutPrefix(s[1:], "/")
	switch {
	case len(name) < 3 || name[0] < 'A' || name[0] > 'Z' || !strings.HasSuffix(s, ">"):
	case closing:
		p.components = max(p.components-1, 0)
	case !strings.HasSuffix(s, "/>") && !strings.Contains(s, "</"):
		p.components++
	}
}

func (p *parser) openTagIndex(name string) int {
	i := len(p.stack) - 1
	for i > 0 && p.stack[i].tag.name != name {
		i--
	}
	return i
}

func (p *parser) findClosingTag(line string) (int, tag) {
	if _, _, isFence := openingFence(trimLeft(line)); p.tags == 0 || isFence && !p.afterTag {
		return -1, tag{}
	}
	return closingBlockTag(line, &p.ticks, func(t tag) bool {
		if !t.closing {
			return p.stack[p.matched-1].literal
		}
		i := p.openTagIndex(t.name)
		return i > 0 && (i < p.matched || len(p.paragraph.lines) > 0)
	})
}

func (p *parser) closeTag(name string) {
	i := p.openTagIndex(name)
	if i == 0 {
		return // the text before the tag has ended its container
	}
	p.matched = i + 1
	p.closeUnmatched()
	p.pop()
	p.matched = i
	p.endList()
}

// finishTag completes a block now that its children are known.
func (p *parser) finishTag(f *frame) {
	if f.hidden {
		return
	}
	switch b := f.block; f.tag.name {
	case "ol":
		p.finishList(f)
	case "table":
		p.finishTable(f)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.finishHeading(f)
	case "columns":
		b.Columns = len(b.Children)
	case "callout", "details", "column", "td", "th":
		if len(b.Children) == 0 {
			b.Children = []*Block{{Type: Paragraph, Line: b.Line}}
		}
	}
}
