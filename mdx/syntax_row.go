package mdx

import "strings"

// This file reads and writes the cells in a line of a pipe table.

// splitRow returns the cells of a line of a pipe table.
func splitRow(s string) []string { return splitCells(s, false) }

// splitRowInto is splitRow, but a | in a formula parts no cells if the row then has the right number.
func splitRowInto(s string, columns int) []string {
	cells := splitRow(s)
	if len(cells) > columns {
		if fewer := splitCells(s, true); len(fewer) == columns {
			return fewer
		}
	}
	return cells
}

func splitCells(s string, wholeFormulas bool) []string {
	s = strings.TrimPrefix(trim(s), "|")
	var cells []string
	start := 0
	for i := 0; i < len(s); i++ {
		if s[i] == '|' && (i == 0 || s[i-1] != '\\') {
			cells = append(cells, unescapePipes(trim(s[start:i])))
			start = i + 1
		} else if wholeFormulas {
			i += max(formulaAt(s, i)-1, 0)
		}
	}
	if start < len(s) {
		cells = append(cells, unescapePipes(trim(s[start:])))
	}
	return cells
}

// unescapePipes turns \| into |, except in a formula, where it is TeX's double bar.
func unescapePipes(cell string) string {
	if !strings.Contains(cell, `\|`) {
		return cell
	}
	var out strings.Builder
	var ticks backticks
	start := 0
	for i := 0; i < len(cell); {
		switch size := formulaAt(cell, i); {
		case size > 0:
			out.WriteString(strings.ReplaceAll(cell[start:i], `\|`, "|"))
			out.WriteString(cell[i : i+size])
			i += size
			start = i
		case cell[i] == '`':
			run, span := ticks.span(cell[i:])
			i += max(run, span)
		case cell[i] == '\\':
			i += 2
		default:
			i++
		}
	}
	return out.String() + strings.ReplaceAll(cell[start:], `\|`, "|")
}

// escapePipes is the inverse of unescapePipes. There is none for a formula with a single bar.
func escapePipes(text string) (cell string, ok bool) {
	if !strings.Contains(text, "|") {
		return text, true
	}
	cell = strings.ReplaceAll(text, "|", `\|`)
	if unescapePipes(cell) != text {
		cell = strings.ReplaceAll(cell, `\\|`, `\|`)
	}
	return cell, unescapePipes(cell) == text
}
