package output

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"lx/internal/base/screen"
)

// maxPadding keeps one long cell from pushing the rest of every row off the screen. No cell is cut.
const maxPadding = 60

// Table is rows of anyone's text. Each is as long as the header.
type Table struct {
	Header []string
	Rows   [][]string
}

// Print writes the table as CSV, as Markdown, or else in columns.
func (t Table) Print(w io.Writer, format Format) error {
	if len(t.Header) == 0 {
		return nil
	}
	out := bufio.NewWriter(w)
	switch format {
	case CSV:
		return csv.NewWriter(w).WriteAll(t.lines(csvCell))
	case Markdown:
		for _, line := range slices.Insert(t.lines(markdownCell), 1, slices.Repeat([]string{"---"}, len(t.Header))) {
			fmt.Fprintln(out, "|", strings.Join(line, " | "), "|")
		}
	default:
		writeColumns(out, t.lines(Line))
	}
	return out.Flush()
}

func (t Table) lines(cell func(string) string) [][]string {
	lines := append([][]string{t.Header}, t.Rows...)
	for i, line := range lines {
		lines[i] = make([]string, len(line))
		for j, text := range line {
			lines[i][j] = cell(text)
		}
	}
	return lines
}

func writeColumns(out *bufio.Writer, lines [][]string) {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], min(screen.Width(cell), maxPadding))
		}
	}
	for _, line := range lines {
		for i, cell := range line {
			line[i] = cell + strings.Repeat(" ", max(widths[i]-screen.Width(cell), 0))
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(line, "  "), " "))
	}
}

// csvCell puts an apostrophe before what a spreadsheet would run. A negative number is left alone.
func csvCell(text string) string {
	text = Text(text)
	start := strings.TrimLeftFunc(text, unicode.IsSpace)
	if strings.IndexAny(start, "=+-@＝＋－＠") == 0 && (start[0] != '-' || strings.Trim(start[1:], "0123456789.") != "") {
		return "'" + text
	}
	return text
}

// markdownCell escapes what would end the cell or start markup. An underscore inside a word does neither.
func markdownCell(text string) string {
	var cell strings.Builder
	runes := []rune(Text(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '\n':
			cell.WriteString("<br>")
			continue
		case strings.ContainsRune("\\|`*[<&~", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			cell.WriteByte('\\')
		}
		cell.WriteRune(r)
	}
	return cell.String()
}
