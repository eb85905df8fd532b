package layout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/screen"
)

var columnCommand = command.Command{
	Name: "column", Usage: "[OPTION]... [FILE]...", Summary: "lay out a list in columns, or lines as a table",
	Details: "COLUMNS lists names or numbers, parted by commas.", New: command.New[column],
}

type column struct {
	table
	asTable, byRows, keepEmpty bool
	width                      int
}

func (k *column) Flags(set *option.Set) {
	k.gap, k.name, k.most, k.width = "  ", "table", math.MaxInt, -1
	set.Bool(&k.asTable, "-t, --table", "part each line into cells, and align them")
	set.Value("-s, --separator=CHARS", "part cells at each of CHARS, not at runs of blanks", func(value string) error {
		k.separators, k.keepsEmptyCells = value, true
		return nil
	})
	set.String(&k.gap, "-o, --output-separator=TEXT", "put TEXT between cells, not two spaces")
	set.String(&k.headings, "-N, --table-columns=NAMES", "name the columns")
	set.Bool(&k.noHeadings, "-d, --table-noheadings", "do not print the names")
	filter.Int(set, &k.most, 1, "-l, --table-columns-limit=N", "leave the rest of the line in cell N", "invalid columns limit argument")
	set.String(&k.hidden, "-H, --table-hide=COLUMNS", "leave out these columns; - is all that have no name")
	set.String(&k.order, "-O, --table-order=COLUMNS", "put these columns first")
	set.String(&k.right, "-R, --table-right=COLUMNS", "align these columns to the right")
	set.Func("-J, --json", "print the table as JSON; needs -N", func() { k.asTable, k.json = true, true })
	set.String(&k.name, "-n, --table-name=NAME", "name the table in JSON")
	set.Bool(&k.keepEmpty, "-L, --keep-empty-lines, --table-empty-lines", "keep empty lines")
	filter.Int(set, &k.width, 0, "-c, --output-width=N", "fit a list into N columns, not 80", "invalid columns argument")
	set.Bool(&k.byRows, "-x, --fillrows", "fill rows before columns")
	set.Ignore("-e, --table-header-repeat", "")
	set.Ignore("-E, --table-noextreme=COLUMNS", "")
	set.Refuse("-T, --table-truncate=COLUMNS", "shorten the cells with awk first")
	set.Refuse("-W, --table-wrap=COLUMNS", "shorten the cells with awk first")
	set.Refuse("-r, --tree=COLUMN", "indent the cells with awk first")
}

func (k *column) Run(_ context.Context, c *command.Call) error {
	switch {
	case k.asTable && k.byRows:
		return errors.New("mutually exclusive arguments: --table --fillrows")
	case !k.asTable && k.headings+k.hidden+k.order+k.right != "":
		return errors.New("option --table required for all --table-*")
	case k.json && k.headings == "":
		return errors.New("option --table-columns required for --json")
	}
	var lines []string
	for in := range c.Inputs(c.Args) {
		for line := range in.Lines('\n') {
			// Each cell costs a header, and there may be one for every byte.
			c.Reserve(4*len(line) + 64)
			if text := escapeInvalid(line); strings.Trim(text, " \t\r\v\f") != "" {
				lines = append(lines, text)
			} else if k.keepEmpty {
				lines = append(lines, "")
			}
		}
	}
	if len(lines) == 0 {
		return nil
	} else if k.asTable {
		return k.print(c.Out, lines)
	}
	if k.width < 0 {
		fromEnv, _ := strconv.Atoi(c.Getenv("COLUMNS"))
		k.width = cmp.Or(c.Terminal.Width, max(fromEnv, 0), 80)
	}
	k.printList(c.Out, lines)
	return nil
}

func escapeInvalid(line []byte) string {
	if utf8.Valid(line) {
		return string(line)
	}
	var text []byte
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\x%02x`, line[0])
		} else {
			text = append(text, line[:size]...)
		}
		line = line[size:]
	}
	return string(text)
}

func displayWidth(text string) (width int) {
	if strings.Contains(text, "\x1b[") {
		text = screen.Unstyled(text)
	}
	for _, r := range text {
		if ' ' <= r && r < 0x7f {
			width++
		} else if screen.IsPrint(r) {
			width += screen.RuneWidth(r)
		}
	}
	return width
}

// printList parts its columns with tabs.
func (k *column) printList(out *command.Output, items []string) {
	widest := 0
	for _, item := range items {
		widest = max(widest, displayWidth(item))
	}
	pitch := nextTab(widest)
	columns := max(k.width/pitch, 1)
	rows := (len(items) + columns - 1) / columns
	for row := range rows {
		first, step, end := row, rows, len(items)
		if k.byRows {
			first, step, end = row*columns, 1, min((row+1)*columns, end)
		}
		for i := first; i < end; i += step {
			if out.Print(items[i]); i+step < end {
				filter.Repeat(out, '\t', (pitch-displayWidth(items[i])+tabWidth-1)/tabWidth)
			}
		}
		out.Byte('\n')
	}
}
