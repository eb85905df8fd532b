package list

import (
	"lx/commands/command"
	"lx/commands/internal/filter"
)

const (
	gap       = 2
	minColumn = 1 + gap
)

// cell is text that takes up width columns of a terminal.
type cell struct {
	text  string
	width int
}

// grid puts several names on a line.
type grid struct {
	out    *command.Output
	layout layout
	// width is 0 for a line of any length.
	width, tabSize int
	end            byte
}

func (g grid) print(cells []cell) {
	switch {
	case g.layout == commas:
		g.flow(cells, ',')
	case g.width == 0:
		g.flow(cells, ' ')
	default:
		g.columns(cells)
	}
}

// flow fills each line, as a paragraph does.
func (g grid) flow(cells []cell, separator byte) {
	at := 0
	for i, c := range cells {
		if i > 0 {
			g.out.Byte(separator)
			if at += gap; g.width == 0 || at+c.width < g.width {
				g.out.Byte(' ')
			} else {
				g.out.Byte(g.end)
				at = 0
			}
		}
		g.out.Print(c.text)
		at += c.width
	}
	g.out.Byte(g.end)
}

func (g grid) columns(cells []cell) {
	count := min(len(cells), (g.width-1)/minColumn+1)
	widths, fits := g.try(cells, count)
	for !fits && count > 1 {
		count--
		widths, fits = g.try(cells, count)
	}
	rows := (len(cells) + count - 1) / count
	for row := range rows {
		next, step := row, rows
		if g.layout == across {
			next, step = row*count, 1
		}
		for column, start, at := 0, 0, 0; column < count && next < len(cells); column, next = column+1, next+step {
			g.pad(at, start)
			g.out.Print(cells[next].text)
			at, start = start+cells[next].width, start+widths[column]
		}
		g.out.Byte(g.end)
	}
}

// try measures count columns, each with the gap after it. They fit if the line's last place stays free.
func (g grid) try(cells []cell, count int) (widths []int, fits bool) {
	rows := (len(cells) + count - 1) / count
	widths = make([]int, count)
	total := -gap
	for i, c := range cells {
		column := i / rows
		if g.layout == across {
			column = i % count
		}
		if growth := c.width + gap - widths[column]; growth > 0 {
			widths[column] += growth
			total += growth
		}
		if total >= g.width {
			return widths, false
		}
	}
	return widths, true
}

// pad moves from one column to another, with a tab for each stop on the way.
func (g grid) pad(from, to int) {
	if g.tabSize > 0 && from/g.tabSize < to/g.tabSize {
		filter.Repeat(g.out, '\t', to/g.tabSize-from/g.tabSize)
		from = to - to%g.tabSize
	}
	filter.Repeat(g.out, ' ', to-from)
}
