package screen

import "strings"

const (
	tabWidth = 8
	// maxStyle bounds the styles that are carried to the next row, for text that never resets them.
	maxStyle = 256
	// closers may not start a row of Chinese text.
	closers = "，。、；：？！）》」』】”’"
)

// Wrapper cuts filtered lines into rows. Each row sets and resets its own
// styles, so that it can be drawn alone.
type Wrapper struct {
	Width int
	// Words breaks rows at spaces and between Chinese characters where it can.
	Words bool

	// style is the sequences in force at the end of the last row.
	style string
}

// Rows wraps one line, which has no newline. Tabs become spaces.
func (w *Wrapper) Rows(line string) (rows []string) {
	line = expandTabs(line)
	for {
		end := w.rowLength(line)
		rows = append(rows, w.styled(line[:end]))
		if line = line[end:]; w.Words {
			line = strings.TrimLeft(line, " ")
		}
		if line == "" {
			return rows
		}
	}
}

// rowLength is how many bytes of line go in the next row: one character at least.
func (w *Wrapper) rowLength(line string) (length int) {
	used, lastBreak, afterWide := 0, 0, false
	for cell, columns := range cells(line) {
		if w.Words && columns > 0 && used > 0 && (cell == " " || (afterWide || columns == 2) && !strings.Contains(closers, cell)) {
			lastBreak = length
		}
		if used > 0 && columns > 0 && used+columns > w.Width {
			if lastBreak > 0 {
				return lastBreak
			}
			return length
		}
		used, length, afterWide = used+columns, length+len(cell), columns == 2
	}
	return length
}

func (w *Wrapper) styled(text string) string {
	row := w.style
	if strings.IndexByte(text, escape) >= 0 {
		// After a full row, erasing to its end would take the last character.
		text = strings.ReplaceAll(text, eraseRight, "")
		for cell := range cells(text) {
			if isReset(cell) {
				w.style = ""
			} else if cell[0] == escape && len(w.style) < maxStyle {
				w.style += cell
			}
		}
	}
	if row += text; w.style != "" {
		row += Reset
	}
	return row
}

func expandTabs(line string) string {
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(line, "\t")
		if expanded.WriteString(before); !found {
			return expanded.String()
		}
		expanded.WriteString(strings.Repeat(" ", tabWidth-Width(before)%tabWidth))
		line = after
	}
}
