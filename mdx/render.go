package mdx

import (
	"bytes"
	"slices"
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
	number, lastMarker := 0, ""
	for i, b := range blocks {
		marker, rest := ownNumber(b, number)
		inRun := marker != "" && lastMarker != "" && endsTightly(blocks[i-1])
		if i > 0 && !inRun && (b.Type != blocks[i-1].Type || !isTight(blocks[i-1])) {
			r.line()
		}
		number, lastMarker = number+1, marker
		if b.Type != Numbered {
			number = 0
		}
		switch {
		case marker != "":
			r.item(rest, marker)
		case b.Type == Numbered:
			r.item(b, numberMarker(number))
		case b.Type.isItem():
			r.item(b, "-")
		default:
			r.block(b)
		}
	}
}

// ownNumber splits a paragraph such as "3. Start" into its number and an item
// with the rest, if that item would be read as the paragraph again. It follows
// a list that has counted to after.
func ownNumber(b *Block, after int) (marker string, item *Block) {
	if b.Type != Paragraph || len(b.Text) == 0 || b.Text[0].Content != "" && !isDigit(b.Text[0].Content[0]) {
		return "", nil
	}
	text := slices.Clone(b.shownText())
	if len(text) == 0 || text[0].Kind != Run || text[0].Style != (Style{}) || text[0].Content == "" {
		return "", nil
	}
	m, ok := cutListMarker(text[0].Content)
	if !ok || m.number < 0 || m.number == 1 || m.number > maxListStart || after > 0 && (m.number == after+1 || strings.HasSuffix(m.text, ".")) {
		return "", nil
	}
	rest, spaced := strings.CutPrefix(m.rest, " ")
	if isBare := rest == "" && len(text) == 1; spaced == isBare || m.rest != "" && !spaced {
		return "", nil
	}
	text[0].Content = rest
	return m.text, &Block{Type: Numbered, Text: text, Attrs: b.Attrs, Children: b.Children}
}

// isTight is true of an item that the next one follows with no blank line.
func isTight(b *Block) bool { return b.Type.isItem() && endsTightly(b) }

func endsTightly(b *Block) bool { return len(b.Children) == 0 || lastChild(b).Type.isItem() }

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
			r.line("<summary>", r.text(b, place{oneLine: true, afterTag: true}), "</summary>")
			r.line()
			r.blocks(b.ShownChildren())
		})
	case b.Type == Paragraph || b.Type.Leaf():
		r.leaf(b)
		if len(b.Children) > 0 {
			r.line()
			r.container("indent", nil, b.Children)
		}
	default:
		name, attrs := containerTag(b)
		r.container(name, attrs, b.ShownChildren())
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
			r.container(string(b.Type), attrList{{"file-id", b.FileID}, {"origin", b.Origin}, {b.Type.textAttr(), text}}, nil)
		}
	default:
		r.line(spaced("#####"[:b.Type.level()], r.text(b, place{oneLine: true})))
	}
}

// textAttr names the attribute that holds the text of an image or a file.
func (t Type) textAttr() string {
	if t == Image {
		return "caption"
	}
	return "name"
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
	shown := b.ShownAttrs()
	attrs := attrList{
		{"color", shown.Color}, {"align", shown.Align},
		{"assignees", b.ShownAssignees()}, {"due", shown.DueDate}, {"time", shown.DueTime},
	}.String()
	if attrs == "" {
		return ""
	}
	return "{" + strings.ReplaceAll(attrs[1:], "{", "&#123;") + "}"
}

func (r *renderer) item(b *Block, marker string) {
	text := r.text(b, place{startsLine: true})
	switch {
	case b.Type == Task && b.Done:
		text = spaced("[x]", text)
	case b.Type == Task:
		text = spaced("[ ]", text)
	}
	first, rest, more := strings.Cut(orEmptyParagraph(text), "\n")
	r.line(marker, " ", first)
	r.nested("            "[:len(marker)+1], func() {
		if more {
			r.lines(rest)
		}
		if len(b.Children) > 0 && (text == "" || !b.Children[0].Type.isItem()) {
			r.line()
		}
		r.blocks(b.Children)
	})
}

func (r *renderer) fence(b *Block) {
	source, info := b.shownText().String(), string(b.Type)
	if b.Type == Code {
		info = b.ShownAttrs().Language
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
