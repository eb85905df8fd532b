package layout

import (
	"bytes"
	"context"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var foldCommand = command.Command{
	Name: "fold", Usage: "[OPTION]... [FILE]...", Summary: "break long lines",
	Details: "As in GNU fold, each byte of a character takes a column.", New: command.New[fold],
}

type fold struct {
	width             int
	inBytes, atBlanks bool
}

func (f *fold) Flags(set *option.Set) {
	f.width = 80
	set.Bool(&f.inBytes, "-b, --bytes", "count a tab, backspace or carriage return as one column")
	set.Bool(&f.atBlanks, "-s, --spaces", "break after a blank where there is one")
	filter.Int(set, &f.width, 1, "-w, --width=N", "break at N columns, not 80", "invalid number of columns")
	filter.Int(set, &f.width, 1, "-NUM", "", "invalid number of columns")
}

func (f *fold) Run(_ context.Context, c *command.Call) error {
	for in := range c.Inputs(c.Args) {
		// A line may be endless, so only what does not yet fill a row is kept.
		for kept := 0; ; {
			held := in.Peek(kept + 1)
			if len(held) == kept {
				filter.Copy(c.Out, in)
				break
			}
			kept = len(f.printRows(c.Out, held))
			in.Discard(len(held) - kept)
		}
	}
	return nil
}

// printRows prints the complete rows of text, and returns the rest.
func (f *fold) printRows(out *command.Output, text []byte) []byte {
	for i, column := 0, 0; i < len(text); {
		if text[i] == '\n' {
			out.Bytes(text[:i+1])
			text, i, column = text[i+1:], 0, 0
			continue
		}
		if column = f.advance(column, text[i]); column <= f.width || i == 0 {
			i++
			continue
		}
		if f.atBlanks {
			if blank := bytes.LastIndexAny(text[:i], " \t"); blank >= 0 {
				i = blank + 1
			}
		}
		out.Line(text[:i])
		text, i, column = text[i:], 0, 0
	}
	return text
}

func (f *fold) advance(column int, b byte) int {
	switch {
	case b > '\r' || f.inBytes:
	case b == '\b':
		return max(column-1, 0)
	case b == '\r':
		return 0
	case b == '\t':
		return nextTab(column)
	}
	return column + 1
}
