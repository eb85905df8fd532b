package layout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

const tabDetails = `LIST is one tab width, or the columns of the tab stops. A last /N goes on at multiples of N,
and a last +N every N columns.`

var (
	expandCommand = command.Command{
		Name: "expand", Usage: "[OPTION]... [FILE]...", Summary: "turn tabs into spaces", Details: tabDetails, New: command.New[expand],
	}
	unexpandCommand = command.Command{
		Name: "unexpand", Usage: "[OPTION]... [FILE]...", Summary: "turn leading spaces into tabs", Details: tabDetails, New: command.New[unexpand],
	}
)

type tabStops struct {
	columns []int
	// every is the gap between stops after the listed ones, which are counted from the last of those if relative.
	every    int
	relative bool
}

func (t *tabStops) add(list string) error {
	for _, item := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }) {
		digits := strings.TrimLeft(item, "/+")
		column, rest, _ := filter.CutNumber(digits)
		switch {
		case rest != "":
			return fmt.Errorf("tab size contains invalid character(s): %s", filter.Quote(rest))
		case t.every > 0:
			return errors.New("'/' and '+' specifiers are only allowed with the last value")
		case digits != item:
			t.every, t.relative = column, item[0] == '+'
		case column == 0:
			return errors.New("tab size cannot be 0")
		case column <= t.last():
			return errors.New("tab sizes must be ascending")
		default:
			t.columns = append(t.columns, column)
		}
	}
	return nil
}

func (t *tabStops) last() int {
	if len(t.columns) == 0 {
		return 0
	}
	return t.columns[len(t.columns)-1]
}

// after is the first stop after a column. Past the last stop it is the next column, and false.
func (t *tabStops) after(column int) (int, bool) {
	every, origin := t.every, 0
	switch {
	case every == 0 && len(t.columns) <= 1:
		every = cmp.Or(t.last(), tabWidth)
	case column < t.last():
		i, _ := slices.BinarySearch(t.columns, column+1)
		return t.columns[i], true
	case every == 0:
		return column + 1, false
	case t.relative:
		origin = t.last()
	}
	return column + every - (column-origin)%every, true
}

// tabLine is where expand or unexpand is in a line, which may run on into the next file.
type tabLine struct {
	column int
	// finished says that the rest of the line is copied as it is.
	finished bool
}

// pass moves over a byte that is copied.
func (l *tabLine) pass(b byte, onlyLeading bool) {
	switch b {
	case '\n':
		*l = tabLine{}
		return
	case '\b':
		l.column = max(l.column-1, 0)
	default:
		l.column++
	}
	l.finished = l.finished || onlyLeading && b != ' '
}

type expand struct {
	tabStops
	onlyLeading bool
}

func (e *expand) Flags(set *option.Set) {
	set.Bool(&e.onlyLeading, "-i, --initial", "leave the tabs that follow text")
	set.Value("-t, --tabs=LIST", "set the tab stops, which are 8 apart by default", e.add)
	set.Value("-NUM", "", e.add)
}

func (e *expand) Run(_ context.Context, c *command.Call) error {
	var line tabLine
	for in := range c.Inputs(c.Args) {
		for block := range filter.Blocks(in) {
			start := 0
			for i, b := range block {
				if b != '\t' || line.finished {
					line.pass(b, e.onlyLeading)
					continue
				}
				stop, _ := e.after(line.column)
				c.Out.Bytes(block[start:i])
				filter.Repeat(c.Out, ' ', stop-line.column)
				line.column, start = stop, i+1
			}
			c.Out.Bytes(block[start:])
		}
	}
	return nil
}

type unexpand struct {
	tabStops
	all, onlyLeading bool
}

func (u *unexpand) Flags(set *option.Set) {
	set.Bool(&u.all, "-a, --all", "also turn the spaces that follow text")
	set.Bool(&u.onlyLeading, "--first-only", "turn only leading spaces, even with -a or -t")
	set.Value("-t, --tabs=LIST", "set the tab stops, and imply -a", func(list string) error {
		u.all = true
		return u.add(list)
	})
	set.Value("-NUM", "", u.add)
}

func (u *unexpand) Run(_ context.Context, c *command.Call) error {
	u.onlyLeading = u.onlyLeading || !u.all
	var line tabLine
	// spaces are held until it is known whether they reach a stop.
	spaces, afterText := 0, false
	for in := range c.Inputs(c.Args) {
		for block := range filter.Blocks(in) {
			for _, b := range block {
				stop, converts := 0, false
				if (b == ' ' || b == '\t') && !line.finished {
					stop, converts = u.after(line.column)
				}
				switch {
				case !converts:
					filter.Repeat(c.Out, ' ', spaces)
					c.Out.Byte(b)
					line.pass(b, u.onlyLeading)
					spaces = 0
				case b == ' ' && line.column+1 < stop:
					line.column++
					spaces++
				default:
					// A single space between words stays one.
					if !afterText {
						b = '\t'
					}
					c.Out.Byte(b)
					line.column, spaces = stop, 0
				}
				afterText = !filter.IsBlank(b) && b != '\n'
			}
		}
	}
	filter.Repeat(c.Out, ' ', spaces)
	return nil
}
