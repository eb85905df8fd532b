package mdx

import (
	"slices"
	"strconv"
	"strings"
)

// isGrid reports whether a table lists one cell for each place, row by row,
// with no span that reaches outside.
func isGrid(t *Block) bool {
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

// soleParagraph returns the paragraph of a cell that holds nothing else, or nil.
func soleParagraph(cell *Block) *Block {
	if c := cell.shownChildren(); len(c) == 1 && c[0].Type == Paragraph && len(c[0].Children) == 0 {
		return c[0]
	}
	return nil
}

func (r *renderer) table(t *Block) {
	if rows := r.pipeRows(t); rows != nil {
		for _, row := range rows {
			r.line("| ", strings.Join(row, " | "), " |")
		}
		return
	}
	var attrs attrList
	if !isGrid(t) {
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
	if isGrid(t) {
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
	shown := cell.shownAttrs()
	attrs := attrList{{"align", shown.Align}, countAttr("rowspan", shown.Rows), countAttr("colspan", shown.Columns)}
	if p := soleParagraph(cell); p != nil {
		r.line("<", name, attrs.String(), ">", r.text(p, place{oneLine: true, startsLine: true}), "</", name, ">")
	} else {
		r.container(name, attrs, cell.Children)
	}
}

// pipeRows returns the rows of t as a pipe table, or nil if one cannot hold it.
// A table with no header row gets an empty one.
func (r *renderer) pipeRows(t *Block) [][]string {
	if !isGrid(t) {
		return nil
	}
	delimiters := make([]string, t.Columns)
	for i, cell := range t.Children {
		delimiter := delimiterCell(cell.shownAttrs())
		if delimiter == "" || i >= t.Columns && delimiter != delimiters[i%t.Columns] || soleParagraph(cell) == nil {
			return nil
		}
		delimiters[i%t.Columns] = delimiter
	}
	cells := make([]string, len(t.Children))
	for i, cell := range t.Children {
		cells[i] = strings.ReplaceAll(r.text(soleParagraph(cell), place{oneLine: true}), "|", `\|`)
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

// pipeTable is a table that the parser is reading.
type pipeTable struct {
	block  *Block
	aligns []string
	rows   [][]*Block
}

// startTable makes a table if s is the delimiter row for the line above.
func (p *parser) startTable(s string) bool {
	aligns := delimiterRow(s)
	if aligns == nil {
		return false
	}
	last := len(p.paragraph) - 1
	header := splitRow(p.paragraph[last])
	if len(header) != len(aligns) {
		return false
	}
	p.paragraph = p.paragraph[:last]
	table := p.add(&Block{Type: Table, Attrs: Attrs{HeaderRow: !isEmptyRow(header)}})
	table.Line--
	p.table = &pipeTable{block: table, aligns: aligns}
	p.addRow(header, table.Line)
	return true
}

func (p *parser) addRow(texts []string, line int) {
	if p.scan != nil {
		for _, text := range texts {
			p.scan.text(text, line)
		}
		return
	}
	row := make([]*Block, len(texts))
	for i, text := range texts {
		paragraph := &Block{Type: Paragraph, Line: line}
		p.setText(paragraph, text, line)
		row[i] = &Block{Type: TableCell, Children: []*Block{paragraph}, Line: line}
	}
	p.table.rows = append(p.table.rows, row)
}

func (p *parser) endTable() {
	t, rows := p.table, p.table.rows
	if !t.block.HeaderRow && len(rows) > 1 {
		rows = rows[1:]
	}
	p.table, t.block.Columns = nil, len(t.aligns)
	if !p.layOut(t.block, rows) {
		return
	}
	for i, cell := range t.block.Children {
		if column := i % t.block.Columns; column < len(t.aligns) {
			cell.Align = t.aligns[column]
		}
	}
}

// These bound the empty cells that a few bytes of text can ask for.
const (
	maxSpan         = 1000
	maxPaddingRatio = 64
)

// layOut gives a table a full grid of cells. Rows that are one already stay as
// they are. Otherwise spans push cells aside, as in HTML, and gaps are filled.
func (p *parser) layOut(t *Block, rows [][]*Block) bool {
	t.Rows, t.Children = len(rows), slices.Concat(rows...)
	for _, row := range rows {
		t.Columns = max(t.Columns, len(row))
	}
	if isGrid(t) {
		return true
	}
	budget := maxPaddingRatio * len(t.Children)
	grid, ok := spreadCells(rows, budget)
	for _, row := range grid {
		t.Columns = max(t.Columns, len(row))
	}
	if !ok || t.Rows*t.Columns > budget {
		p.fail(t.Line, "", "the rows of this table differ too much in length")
		return false
	}
	t.Children = nil
	for y, row := range grid {
		for x := range t.Columns {
			if x < len(row) && row[x] != nil {
				t.Children = append(t.Children, row[x])
			} else {
				t.Children = append(t.Children, emptyCell(t.Line+y))
			}
		}
	}
	return true
}

func emptyCell(line int) *Block {
	return &Block{Type: TableCell, Children: []*Block{{Type: Paragraph, Line: line}}, Line: line}
}

// spreadCells places each cell at the first free place of its row, and an empty
// cell wherever it covers another. It gives up past a budget of places.
func spreadCells(rows [][]*Block, budget int) ([][]*Block, bool) {
	grid := make([][]*Block, len(rows))
	for y, row := range rows {
		x := 0
		for _, cell := range row {
			for x < len(grid[y]) && grid[y][x] != nil {
				x++
			}
			cell.Rows = min(cell.Rows, len(rows)-y)
			width := min(max(cell.Columns, 1), maxSpan)
			for down := range max(cell.Rows, 1) {
				missing := max(x+width-len(grid[y+down]), 0)
				if budget -= max(missing, width); budget < 0 {
					return nil, false
				}
				grid[y+down] = append(grid[y+down], make([]*Block, missing)...)
				for right := range width {
					if grid[y+down][x+right] == nil {
						grid[y+down][x+right] = emptyCell(cell.Line)
					}
				}
			}
			grid[y][x] = cell
		}
	}
	return grid, true
}
