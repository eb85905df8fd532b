package mdx

import "slices"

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
	last := len(p.paragraph.lines) - 1
	header := splitRowInto(p.paragraph.lines[last], len(aligns))
	if len(header) != len(aligns) {
		return false
	}
	p.paragraph.lines = p.paragraph.lines[:last]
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
	if len(texts) > len(p.table.aligns) {
		p.differ(line, "this row has more cells than the header, so the table is widened; write \\| for a | in a cell")
	}
	row := make([]*Block, len(texts))
	for i, text := range texts {
		paragraph := &Block{Type: Paragraph, Line: line}
		p.setText(pendingText{block: paragraph, src: text, line: line, inCell: true})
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
	if IsGrid(t) && !hidesContent(t) {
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
