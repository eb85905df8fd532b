package layout

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// table is column -t.
type table struct {
	separators, gap                string
	headings, hidden, order, right string
	name                           string
	most                           int
	keepsEmptyCells                bool
	noHeadings, json               bool

	names []string
	count int
}

func (t *table) cells(line string) (cells []string) {
	if !t.keepsEmptyCells {
		t.separators = " \t"
	}
	for more := line != ""; more; {
		isLast := len(cells)+1 == t.most
		if !t.keepsEmptyCells && !isLast {
			line = strings.TrimLeft(line, t.separators)
		}
		if line == "" && (isLast || !t.keepsEmptyCells) {
			break
		}
		end := strings.IndexAny(line, t.separators)
		if more = end >= 0 && !isLast; !more {
			return append(cells, line)
		}
		_, size := utf8.DecodeRuneInString(line[end:])
		cells, line = append(cells, line[:end]), line[end+size:]
	}
	return cells
}

func cellAt(row []string, index int) string {
	if index < len(row) {
		return row[index]
	}
	return ""
}

func commaList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// columnsIn returns the indexes of the columns that a list names.
func (t *table) columnsIn(list string) (indexes []int, err error) {
	for _, item := range commaList(list) {
		number, err := strconv.Atoi(item)
		first, end := number-1, number
		switch named := slices.Index(t.names, item); {
		case item == "-":
			first, end = len(t.names), t.count
		case item == "0":
			first, end = 0, t.count
		case err != nil && named < 0:
			return nil, fmt.Errorf("undefined column name '%s'", item)
		case err != nil:
			first, end = named, named+1
		}
		for index := max(first, 0); index < min(end, t.count); index++ {
			indexes = append(indexes, index)
		}
	}
	return indexes, nil
}

// shownColumns returns the indexes of the columns to print, in order.
func (t *table) shownColumns() (shown []int, err error) {
	hidden, err := t.columnsIn(t.hidden)
	if err != nil {
		return nil, err
	}
	ordered, err := t.columnsIn(t.order + ",0")
	placed := make([]bool, t.count)
	for _, index := range ordered {
		if !placed[index] && !slices.Contains(hidden, index) {
			shown, placed[index] = append(shown, index), true
		}
	}
	return shown, err
}

func (t *table) print(out *command.Output, lines []string) error {
	t.names = commaList(t.headings)
	t.count = len(t.names)
	var rows [][]string
	if len(t.names) > 0 && !t.noHeadings && !t.json {
		rows = append(rows, t.names)
	}
	for _, line := range lines {
		cells := t.cells(line)
		rows, t.count = append(rows, cells), max(t.count, len(cells))
	}
	shown, err := t.shownColumns()
	if err != nil {
		return err
	} else if t.json {
		return t.printJSON(out, rows, shown)
	}
	right, err := t.columnsIn(t.right)
	if err == nil {
		t.printAligned(out, rows, shown, right)
	}
	return err
}

func (t *table) printAligned(out *command.Output, rows [][]string, shown, right []int) {
	widths := make([]int, t.count)
	for index := range t.names {
		widths[index] = 1
	}
	for _, row := range rows {
		for index, cell := range row {
			widths[index] = max(widths[index], displayWidth(cell))
		}
	}
	for _, row := range rows {
		for place, index := range shown {
			cell, isLast := cellAt(row, index), place == len(shown)-1
			padding := widths[index] - displayWidth(cell)
			if slices.Contains(right, index) && cell != "" {
				filter.Repeat(out, ' ', padding)
				padding = 0
			}
			if out.Print(cell); !isLast {
				filter.Repeat(out, ' ', padding)
				out.Print(t.gap)
			}
		}
		out.Byte('\n')
	}
}

func (t *table) printJSON(out *command.Output, rows [][]string, shown []int) error {
	if slices.ContainsFunc(shown, func(index int) bool { return index >= len(t.names) }) {
		return fmt.Errorf("for JSON the name of the column %d is required", len(t.names)+1)
	}
	out.Printf("{\n   %s: [\n      ", jsonText(strings.ToLower(t.name)))
	for i, row := range rows {
		if i > 0 {
			out.Byte(',')
		}
		members := make([]string, len(shown))
		for place, index := range shown {
			members[place] = "         " + jsonText(strings.ToLower(t.names[index])) + ": " + jsonText(cellAt(row, index))
		}
		out.Print("{\n" + strings.Join(members, ",\n") + "\n      }")
	}
	out.Print("\n   ]\n}\n")
	return nil
}

func jsonText(text string) string {
	if text == "" {
		return "null"
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(quoted.String(), "\n")
}
