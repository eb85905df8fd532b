package mdx

import (
	"bytes"
	"strconv"
	"strings"
)

// Render writes a page as MDX. [Parse] reads it back as an [Equal] tree.
func Render(blocks []*Block) []byte {
	size := 0
	for b := range All(blocks) {
		size += 8
		for i := range b.Text {
			size += len(b.Text[i].Content) + len(b.Text[i].Style.Link) + 4
		}
	}
	r := renderer{out: make([]byte, 0, size)}
	r.blocks(blocks)
	return r.out
}

const (
	tagIndent      = "    "
	emptyParagraph = "<p />"
)

type renderer struct {
	out    []byte
	prefix []byte // what the open containers put before each line
	writer textWriter
}

func (r *renderer) line(parts ...string) {
	r.out = append(r.out, r.prefix...)
	start := len(r.out)
	for _, s := range parts {
		r.out = append(r.out, s...)
	}
	if len(r.out) == start {
		r.out = bytes.TrimRight(r.out, " ")
	}
	r.out = append(r.out, '\n')
}

func (r *renderer) lines(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		r.line(line)
	}
}

func (r *renderer) nested(prefix string, write func()) {
	r.prefix = append(r.prefix, prefix...)
	write()
	r.prefix = r.prefix[:len(r.prefix)-len(prefix)]
}

func (r *renderer) blocks(blocks []*Block) {
	number := 0
	for i, b := range blocks {
		if i > 0 && (b.Type != blocks[i-1].Type || !isTight(blocks[i-1])) {
			r.line()
		}
		if number++; b.Type != Numbered {
			number = 0
		}
		if b.Type.isItem() {
			r.item(b, number)
		} else {
			r.block(b)
		}
	}
}

// isTight is true of an item that the next one follows with no blank line.
func isTight(b *Block) bool {
	return b.Type.isItem() && (len(b.Children) == 0 || b.Children[len(b.Children)-1].Type.isItem())
}

func (r *renderer) block(b *Block) {
	switch {
	case b.Type == Quote && len(b.Text) == 0:
		r.quote(b)
	case b.Type == Table:
		r.table(b)
	case b.Type == TableCell:
		r.cell("td", b)
	case b.Type == Toggle:
		r.element("details", nil, func() {
			r.line("<summary>", r.text(b, place{oneLine: true, startsLine: true}), "</summary>")
			r.line()
			r.blocks(b.shownChildren())
		})
	case b.Type == Paragraph || b.Type.Leaf():
		r.leaf(b)
		if len(b.Children) > 0 {
			r.line()
			r.container("indent", nil, b.Children)
		}
	default:
		name, attrs := containerTag(b)
		r.container(name, attrs, b.shownChildren())
	}
}

func containerTag(b *Block) (name string, attrs attrList) {
	switch b.Type {
	case Callout:
		return "callout", attrList{{"icon", b.Icon}, {"color", b.Color}}
	case ColumnList:
		return "columns", nil
	case Column:
		if b.Width != 0 {
			attrs = attrList{{"width", strconv.FormatFloat(b.Width, 'f', -1, 64)}}
		}
		return "column", attrs
	}
	return "block", attrList{{"type", string(b.Type)}, {"id", b.shownID()}, {"text", b.Text.String()}}
}

func (r *renderer) element(name string, attrs attrList, content func()) {
	r.line("<", name, attrs.String(), ">")
	r.nested(tagIndent, content)
	r.line("</", name, ">")
}

func (r *renderer) container(name string, attrs attrList, children []*Block) {
	if len(children) == 0 {
		r.line("<", name, attrs.String(), " />")
		return
	}
	r.element(name, attrs, func() { r.blocks(children) })
}

func (r *renderer) quote(b *Block) {
	r.nested("> ", func() {
		if r.blocks(b.Children); len(b.Children) == 0 {
			r.line()
		}
	})
}

// leaf writes a block that has no syntax for children.
func (r *renderer) leaf(b *Block) {
	switch b.Type {
	case Paragraph:
		r.lines(orEmptyParagraph(r.text(b, place{startsLine: true})))
	case Divider:
		r.line("---")
	case Code, Mermaid, PlantUML:
		r.fence(b)
	case Image, Attachment, Video:
		if text := b.Text.String(); b.Type == Image && b.Origin == "" && fitsImageLine(text, b.FileID) {
			r.line("![", text, "](", b.FileID, ")")
		} else {
			r.container(string(b.Type), attrList{{"file-id", b.FileID}, {"origin", b.Origin}, {b.Type.plainName(), text}}, nil)
		}
	default:
		r.line(spaced("#####"[:b.Type.level()], r.text(b, place{oneLine: true})))
	}
}

func orEmptyParagraph(text string) string {
	if text == "" {
		return emptyParagraph
	}
	return text
}

// spaced joins two strings with a space, unless one is empty.
func spaced(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}

// text writes a block's text and, in braces, its attributes.
func (r *renderer) text(b *Block, at place) string {
	attrs := suffixAttrs(b)
	at.of, at.hasAttrs = b.Type, attrs != ""
	return spaced(r.writer.render(b.shownText(), at), attrs)
}

func suffixAttrs(b *Block) string {
	shown := b.shownAttrs()
	attrs := attrList{
		{"color", shown.Color}, {"align", shown.Align},
		{"assignees", b.shownAssignees()}, {"due", shown.DueDate}, {"time", shown.DueTime},
	}.String()
	if attrs == "" {
		return ""
	}
	return "{" + strings.ReplaceAll(attrs[1:], "{", "&#123;") + "}"
}

func (r *renderer) item(b *Block, number int) {
	marker, text := "- ", r.text(b, place{startsLine: true})
	switch {
	case b.Type == Numbered:
		marker = strconv.Itoa(number) + ". "
	case b.Type == Task && b.Done:
		text = spaced("[x]", text)
	case b.Type == Task:
		text = spaced("[ ]", text)
	}
	first, rest, more := strings.Cut(orEmptyParagraph(text), "\n")
	r.line(marker, first)
	r.nested("            "[:len(marker)], func() {
		if more {
			r.lines(rest)
		}
		if len(b.Children) > 0 && !b.Children[0].Type.isItem() {
			r.line()
		}
		r.blocks(b.Children)
	})
}

func (r *renderer) fence(b *Block) {
	source, info := b.shownText().String(), string(b.Type)
	if b.Type == Code {
		info = b.shownAttrs().Language
		if Type(info) == Mermaid || Type(info) == PlantUML || info != "" && (info[0] == '\\' || info[0] == '~') {
			info = `\` + info
		}
	}
	marker := "```"
	if strings.Contains(info, "`") {
		marker = "~~~"
	}
	if strings.Contains(source, marker) {
		for line := range strings.SplitSeq(source, "\n") {
			if line = trim(line); closesFence(line, marker) {
				marker = line + marker[:1]
			}
		}
	}
	r.line(marker, info)
	if source != "" {
		r.lines(source)
	}
	r.line(marker)
}
