package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/mdx"
)

// Table is a table whose first row is taken as its header. Rows are numbered from 0 after it, so the header is -1.
type Table struct{ block *mdx.Block }

// Table finds a table that is a plain grid.
func (p *Page) Table(id string) (Table, error) {
	at, err := p.findInside(id)
	if err != nil {
		return Table{}, err
	}
	b := at.block()
	if b.Type != mdx.Table {
		return Table{}, fmt.Errorf("block %q is of type %q, and not a table", id, b.Type)
	}
	spans := func(cell *mdx.Block) bool { return cell.Rows > 1 || cell.Columns > 1 }
	if len(b.Children) == 0 || b.Columns < 1 || len(b.Children) != b.Rows*b.Columns || slices.ContainsFunc(b.Children, spans) {
		return Table{}, errors.New("this table has merged cells; use 'lx block export' and 'lx block update' on it")
	}
	return Table{b}, nil
}

// Text has the text of each cell, with a line for each block in it.
func (t Table) Text() (header []string, rows [][]string) {
	for cells := range slices.Chunk(t.block.Children, t.block.Columns) {
		row := make([]string, len(cells))
		for i, cell := range cells {
			var lines []string
			for b := range mdx.All(cell.Children) {
				lines = append(lines, b.Text.String())
			}
			row[i] = strings.Join(lines, "\n")
		}
		rows = append(rows, row)
	}
	return rows[0], rows[1:]
}

// rowStart is the index of a row's first cell.
func (t Table) rowStart(row, lowest int) (int, error) {
	if row < lowest || row >= t.block.Rows-1 {
		return 0, fmt.Errorf("there is no row %d: the table has %d below its header, numbered from 0", row, t.block.Rows-1)
	}
	return (row + 1) * t.block.Columns, nil
}

// Set replaces the content of a cell with plain text.
func (t Table) Set(row, column int, text string) error {
	start, err := t.rowStart(row, -1)
	if err != nil {
		return err
	} else if column < 0 || column >= t.block.Columns {
		return fmt.Errorf("there is no column %d: the table has %d, numbered from 0", column, t.block.Columns)
	}
	setCell(t.block.Children[start+column], text)
	return nil
}

func setCell(cell *mdx.Block, text string) {
	if len(cell.Children) == 0 || cell.Children[0].Type != mdx.Paragraph {
		cell.Children = []*mdx.Block{{Type: mdx.Paragraph}}
	}
	cell.Children = cell.Children[:1]
	cell.Children[0].Text, cell.Children[0].Children = mdx.Plain(text), nil
}

// AddRow adds a last row. Cells past the values are empty.
func (t Table) AddRow(values []string) error {
	if len(values) > t.block.Columns {
		return fmt.Errorf("%d values do not fit in %d columns; put double quotes around one that holds a comma", len(values), t.block.Columns)
	}
	values = append(values, make([]string, t.block.Columns-len(values))...)
	for i, above := range t.block.Children[len(t.block.Children)-t.block.Columns:] {
		cell := &mdx.Block{Type: mdx.TableCell, Attrs: mdx.Attrs{Align: above.Align}}
		setCell(cell, values[i])
		t.block.Children = append(t.block.Children, cell)
	}
	t.block.Rows++
	return nil
}

// DeleteRow removes a row below the header.
func (t Table) DeleteRow(row int) error {
	start, err := t.rowStart(row, 0)
	if err == nil {
		t.block.Children = slices.Delete(t.block.Children, start, start+t.block.Columns)
		t.block.Rows--
	}
	return err
}
