package mdx

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// IsGrid reports whether a table lists one cell for each place, row by row,
// with no span that reaches outside.
func IsGrid(t *Block) bool {
	if t.Rows <= 0 || t.Columns <= 0 || len(t.Children)/t.Columns != t.Rows || len(t.Children)%t.Columns != 0 {
		return false
	}
	for i, cell := range t.Children {
		if cell.Type != TableCell || cell.Columns > t.Columns-i%t.Columns || cell.Rows > t.Rows-i/t.Columns {
			return false
		}
	}
	return true
}

// hidesContent reports whether a span in a grid covers a cell that is not empty.
func hidesContent(t *Block) bool {
	budget := maxPaddingRatio * len(t.Children)
	for i, cell := range t.Children {
		width := max(cell.Columns, 1)
		for place := 1; place < width*max(cell.Rows, 1); place++ {
			covered := t.Children[i+place/width*t.Columns+place%width]
			budget--
			if p := soleParagraph(covered); budget < 0 || p == nil || len(p.shownText()) > 0 {
				return true
			}
		}
	}
	return false
}

// soleParagraph returns the paragraph of a cell that holds nothing else, or nil.
func soleParagraph(cell *Block) *Block {
	if c := cell.ShownChildren(); len(c) == 1 && c[0].Type == Paragraph && len(c[0].Children) == 0 {
		return c[0]
	}
	return nil
}

// oneLineParagraph is soleParagraph, unless that has a formula of several lines, in which a <br> would be text.
func oneLineParagraph(cell *Block) *Block {
	p := soleParagraph(cell)
	if p == nil || slices.ContainsFunc(p.shownText(), func(s Span) bool { return !s.Style.Code && hasTallFormula(s.Content) }) {
		return nil
	}
	return p
}

func (r *renderer) table(t *Block) {
	if rows := r.pipeRows(t); rows != nil {
		for _, row := range rows {
			r.line("| ", strings.Join(row, " | "), " |")
		}
		return
	}
	var attrs attrList
	if !IsGrid(t) || hidesContent(t) {
		attrs = attrList{{"rows", strconv.Itoa(t.Rows)}, {"columns", strconv.Itoa(t.Columns)}}
		if t.HeaderRow {
			attrs = append(attrs, attr{"header", "true"})
		}
	}
	r.element("table", attrs, func() {
		for i, row := range tableRows(t) {
			name := "td"
			if i == 0 && t.HeaderRow {
				name = "th"
			}
			r.element("tr", nil, func() { r.row(name, row) })
		}
	})
}

// tableRows groups the cells of a table, which may leave out covered ones.
func tableRows(t *Block) [][]*Block {
	if IsGrid(t) {
		return slices.Collect(slices.Chunk(t.Children, t.Columns))
	}
	var rows [][]*Block
	covered := map[int]int{} // columns that rows above reach into, by row
	for cells := t.Children; len(cells) > 0; {
		n, row := 0, len(rows)
		for ; n < len(cells) && (n == 0 || covered[row] < t.Columns); n++ {
			for down := range min(max(cells[n].Rows, 1), maxSpan) {
				covered[row+down] += max(cells[n].Columns, 1)
			}
		}
		rows, cells = append(rows, cells[:n]), cells[n:]
	}
	return rows
}

func (r *renderer) row(name string, cells []*Block) {
	for _, cell := range cells {
		if cell.Type == TableCell {
			r.cell(name, cell)
		} else {
			r.blocks([]*Block{cell})
			r.line()
		}
	}
}

func (r *renderer) cell(name string, cell *Block) {
	shown := cell.ShownAttrs()
	attrs := attrList{{"align", shown.Align}, countAttr("rowspan", shown.Rows), countAttr("colspan", shown.Columns)}
	if p := oneLineParagraph(cell); p != nil {
		r.line("<", name, attrs.String(), ">", r.text(p, place{oneLine: true, afterTag: true}), "</", name, ">")
		return
	}
	r.element(name, attrs, func() {
		start := len(r.out)
		r.blocks(cell.Children)
		if line, rest, _ := bytes.Cut(r.out[start:], []byte("\n")); len(rest) == 0 && len(line) > len(r.prefix) && isSignedValue(string(line[len(r.prefix):])) {
			r.out = r.out[:start]
			r.line() // Else the block's mark would be read as a sign.
			r.blocks(cell.Children)
		}
	})
}

// pipeRows returns the rows of t as a pipe table, or nil if one cannot hold it.
// A table with no header row gets an empty one.
func (r *renderer) pipeRows(t *Block) [][]string {
	if !IsGrid(t) {
		return nil
	}
	delimiters := make([]string, t.Columns)
	for i, cell := range t.Children {
		delimiter := delimiterCell(cell.ShownAttrs())
		if delimiter == "" || i >= t.Columns && delimiter != delimiters[i%t.Columns] || oneLineParagraph(cell) == nil {
			return nil
		}
		delimiters[i%t.Columns] = delimiter
	}
	cells := make([]string, len(t.Children))
	for i, cell := range t.Children {
		var ok bool
		if cells[i], ok = escapePipes(r.text(soleParagraph(cell), place{oneLine: true})); !ok {
			return nil
		}
	}
	rows := slices.Collect(slices.Chunk(cells, t.Columns))
	if !t.HeaderRow {
		rows = slices.Insert(rows, 0, make([]string, t.Columns))
	} else if isEmptyRow(rows[0]) {
		return nil
	}
	return slices.Insert(rows, 1, delimiters)
}

func delimiterCell(a Attrs) string {
	switch a {
	case Attrs{}:
		return "---"
	case Attrs{Align: "center"}:
		return ":---:"
	case Attrs{Align: "right"}:
		return "---:"
	}
	return ""
}

func isEmptyRow(cells []string) bool {
	return !slices.ContainsFunc(cells, func(s string) bool { return s != "" })
}
