package list

import (
	"slices"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// gap is the least room between two names.
const gap = 2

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
	widths := g.mostColumns(cells)
	count := len(widths)
	rows := (len(cells) + count - 1) / count
	for row := range rows {
		next, step := row, rows
		if g.layout == across {
			next, step = row*count, 1
		}
		for column, start, at := 0, 0, 0; column < count && next < len(cells); column, next = column+1, next+step {
			g.pad(at, start)
			g.out.Print(cells[next].text)
			at, start = start+cells[next].width, start+widths[column]+gap
		}
		g.out.Byte(g.end)
	}
}

// mostColumns returns the widths of as many columns as fit, with the line's last place left free.
func (g grid) mostColumns(cells []cell) []int {
	narrowest := slices.MinFunc(cells, func(a, b cell) int { return a.width - b.width }).width
	for count := min(len(cells), g.width/(narrowest+gap)+1); count > 1; count-- {
		widths := g.columnWidths(cells, count)
		total := -gap
		for _, width := range widths {
			if width > 0 { // filling downwards can leave the last columns empty
				total += width + gap
			}
		}
		if total < g.width {
			return widths
		}
	}
	return g.columnWidths(cells, 1)
}

// columnWidths returns the width of the widest name in each of count columns.
func (g grid) columnWidths(cells []cell, count int) []int {
	rows := (len(cells) + count - 1) / count
	widths := make([]int, count)
	for i, c := range cells {
		column := i / rows
		if g.layout == across {
			column = i % count
		}
		widths[column] = max(widths[column], c.width)
	}
	return widths
}

// pad moves from one column to another, with a tab for each stop on the way.
func (g grid) pad(from, to int) {
	if g.tabSize > 0 && from/g.tabSize < to/g.tabSize {
		filter.Repeat(g.out, '\t', to/g.tabSize-from/g.tabSize)
		from = to - to%g.tabSize
	}
	filter.Repeat(g.out, ' ', to-from)
}
