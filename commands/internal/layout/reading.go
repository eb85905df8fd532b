package layout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lx/internal/base/screen"
	"lx/mdx"
)

// The styles of a page.
const (
	styleHeading = "1;35"
	styleCode    = "36"
	styleLink    = "4;34"
	styleFaint   = "2"
	styleBold    = "1"
)

// narrowest is the least width that text gets, however deep it is nested.
const narrowest = 8

// reading lays a page out for a person at a terminal.
type reading struct{ color bool }

func (r reading) paint(style, text string) string {
	if !r.color {
		return text
	}
	return screen.Paint(style, text)
}

// blocks returns rows, with a blank one between blocks other than the items of a list.
func (r reading) blocks(blocks []*mdx.Block, width int) (rows []string) {
	number := 0
	for i, b := range blocks {
		if number++; b.Type != mdx.Numbered {
			number = 0
		}
		if i > 0 && (!isItem(b) || blocks[i-1].Type != b.Type) {
			rows = append(rows, "")
		}
		rows = append(rows, r.block(b, number, max(width, narrowest))...)
	}
	return rows
}

func isItem(b *mdx.Block) bool {
	return b.Type == mdx.Bulleted || b.Type == mdx.Numbered || b.Type == mdx.Task
}

func (r reading) block(b *mdx.Block, number, width int) []string {
	switch b.Type {
	case mdx.Heading1, mdx.Heading2, mdx.Heading3, mdx.Heading4, mdx.Heading5:
		marks := strings.Repeat("#", int(b.Type[1]-'0')) + " "
		return r.wrap(r.paint(styleHeading, marks+screen.Unstyled(r.text(b.Text))), width)
	case mdx.Bulleted:
		return r.marked(b, "• ", "  ", width)
	case mdx.Numbered:
		mark := strconv.Itoa(number) + ". "
		return r.marked(b, mark, strings.Repeat(" ", len(mark)), width)
	case mdx.Task:
		return r.marked(b, map[bool]string{false: "[ ] ", true: "[x] "}[b.Done], "    ", width)
	case mdx.Toggle:
		return r.marked(b, "▾ ", "  ", width)
	case mdx.Quote, mdx.Callout:
		bar := r.paint(styleFaint, "│ ")
		return r.marked(b, bar, bar, width)
	case mdx.Code, mdx.Mermaid, mdx.PlantUML:
		return r.code(b.Text.String(), width)
	case mdx.Divider:
		return []string{r.paint(styleFaint, strings.Repeat("─", width))}
	case mdx.Table:
		return r.table(b, width)
	case mdx.Paragraph, mdx.ColumnList, mdx.Column, mdx.TableCell:
		return r.marked(b, "", "", width)
	}
	label := r.paint(styleFaint, "["+screen.Inert(string(b.Type))+"] ")
	return r.marked(b, label, "  ", width)
}

// marked is a block's text and children, after a mark on the first row and another on the rest.
func (r reading) marked(b *mdx.Block, first, rest string, width int) (rows []string) {
	if width -= screen.Width(first); len(b.Text) > 0 || len(b.Children) == 0 {
		rows = r.wrap(r.text(b.Text), width)
	}
	if len(rows) > 0 && len(b.Children) > 0 && !isItem(b.Children[0]) {
		rows = append(rows, "")
	}
	rows = append(rows, r.blocks(b.Children, width)...)
	for i := range rows {
		rows[i], first = first+rows[i], rest
	}
	return rows
}

func (r reading) wrap(text string, width int) (rows []string) {
	wrapper := screen.Wrapper{Width: max(width, narrowest), Words: true}
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, wrapper.Rows(line)...)
	}
	return rows
}

// inert keeps the line breaks and tabs of a page's text, and no other control character.
func inert(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = screen.Inert(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

func (r reading) code(source string, width int) (rows []string) {
	wrapper := screen.Wrapper{Width: width - 4}
	for line := range strings.SplitSeq(inert(source), "\n") {
		for _, row := range wrapper.Rows(line) {
			rows = append(rows, "    "+r.paint(styleCode, row))
		}
	}
	return rows
}

func (r reading) text(text mdx.Text) string {
	var shown strings.Builder
	for _, span := range text {
		content, link := inert(span.Content), span.Style.Link
		if span.Kind != mdx.Run {
			content = strings.TrimSpace("@" + content + " " + inert(span.Time))
		}
		shown.WriteString(r.paint(styleOf(span.Style), content))
		if link != "" && link != span.Content {
			shown.WriteString(" " + r.paint(styleFaint, "("+screen.Inert(link)+")"))
		}
	}
	return shown.String()
}

func styleOf(style mdx.Style) string {
	var codes []string
	add := func(wanted bool, code string) {
		if wanted {
			codes = append(codes, code)
		}
	}
	add(style.Bold, styleBold)
	add(style.Italic, "3")
	add(style.Underline, "4")
	add(style.Strike, "9")
	add(style.Code, styleCode)
	add(style.Link != "", styleLink)
	return strings.Join(codes, ";")
}

// table narrows its widest columns until it fits, and wraps their cells.
func (r reading) table(b *mdx.Block, width int) (rows []string) {
	const gap = " │ "
	widths := make([]int, max(b.Columns, 1))
	for i, cell := range b.Children {
		for _, row := range r.blocks(cell.Children, width) {
			widths[i%len(widths)] = max(widths[i%len(widths)], screen.Width(row))
		}
	}
	excess := screen.Width(gap)*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0 && slices.Max(widths) > narrowest; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	for cells := range slices.Chunk(b.Children, len(widths)) {
		isHeader := b.HeaderRow && rows == nil
		if rows = append(rows, r.tableRow(cells, widths, r.paint(styleFaint, gap))...); isHeader {
			rules := make([]string, len(widths))
			for i, w := range widths {
				rules[i] = strings.Repeat("─", w)
			}
			rows = append(rows, r.paint(styleFaint, strings.Join(rules, "─┼─")))
		}
	}
	return rows
}

func (r reading) tableRow(cells []*mdx.Block, widths []int, gap string) []string {
	columns := make([][]string, len(cells))
	for i, cell := range cells {
		columns[i] = r.blocks(cell.Children, widths[i])
	}
	rows := make([]string, max(1, len(slices.MaxFunc(columns, func(a, b []string) int { return cmp.Compare(len(a), len(b)) }))))
	for at := range rows {
		for i, column := range columns {
			text := ""
			if at < len(column) {
				text = column[at]
			}
			if rows[at] += text; i < len(columns)-1 {
				rows[at] += strings.Repeat(" ", max(0, widths[i]-screen.Width(text))) + gap
			}
		}
	}
	return rows
}
