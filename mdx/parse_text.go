package mdx

import (
	"slices"
	"strings"
)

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
	failed := p.lenient || p.linkImages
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
