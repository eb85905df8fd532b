package text

import (
	"bytes"
	"context"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var catCommand = command.Command{Name: "cat", Usage: "[OPTION]... [FILE]...", Summary: "print files one after another", New: command.New[cat]}

type catStyle struct {
	number, numberNonblank, squeeze bool
	ends, tabs, nonprinting         bool
}

type cat struct {
	catStyle
	// A line can run on from one file into the next.
	midLine, afterBlank, heldReturn bool
	lines                           int64
}

func (k *cat) Flags(set *option.Set) {
	set.Func("-A, --show-all", "the same as -vET", func() { k.nonprinting, k.ends, k.tabs = true, true, true })
	set.Bool(&k.numberNonblank, "-b, --number-nonblank", "number the lines that are not empty")
	set.Func("-e", "the same as -vE", func() { k.nonprinting, k.ends = true, true })
	set.Bool(&k.ends, "-E, --show-ends", "show $ at the end of each line")
	set.Bool(&k.number, "-n, --number", "number all lines")
	set.Bool(&k.squeeze, "-s, --squeeze-blank", "print one empty line for a run of them")
	set.Func("-t", "the same as -vT", func() { k.nonprinting, k.tabs = true, true })
	set.Bool(&k.tabs, "-T, --show-tabs", "show tabs as ^I")
	set.Ignore("-u", "ignored")
	set.Bool(&k.nonprinting, "-v, --show-nonprinting", "show other control and non-ASCII bytes with ^ and M-")
}

func (k *cat) Run(_ context.Context, c *command.Call) error {
	for in := range c.Inputs(c.Args) {
		if c.IsOutput(in.Name) {
			c.Failf("%s: input file is output file", command.QuoteIfNeeded(in.Name))
			continue
		} else if k.catStyle == (catStyle{}) {
			filter.Copy(c.Out, in)
			continue
		}
		for block := range filter.Blocks(in) {
			for piece := range bytes.Lines(block) {
				k.show(c.Out, piece)
			}
		}
	}
	if k.heldReturn {
		c.Out.Byte('\r')
	}
	return nil
}

// show prints a line, or as much of one as has been read.
func (k *cat) show(out *command.Output, piece []byte) {
	text, end := filter.Chomp(piece, '\n')
	if !k.midLine && !k.startLine(out, len(text) == 0) {
		return
	}
	if k.ends && !k.nonprinting && len(text) > 0 {
		if k.heldReturn {
			out.Byte('\r')
		}
		text, k.heldReturn = bytes.CutSuffix(text, []byte{'\r'})
	}
	k.showText(out, text)
	if k.midLine = len(end) == 0; k.midLine {
		return
	}
	if k.heldReturn {
		out.Print("^M")
		k.heldReturn = false
	}
	if k.ends {
		out.Byte('$')
	}
	out.Byte('\n')
}

// startLine numbers a line, and reports whether it is to be shown.
func (k *cat) startLine(out *command.Output, blank bool) bool {
	if blank && k.afterBlank && k.squeeze {
		return false
	}
	k.afterBlank = blank
	if k.numberNonblank && !blank || k.number && !k.numberNonblank {
		k.lines++
		out.Int(k.lines, 6)
		out.Byte('\t')
	}
	return true
}

func (k *cat) showText(out *command.Output, text []byte) {
	if !k.nonprinting && !k.tabs {
		out.Bytes(text)
		return
	}
	var room [4]byte
	for _, b := range text {
		if filter.IsPrint(b) || b == '\t' && !k.tabs || b != '\t' && !k.nonprinting {
			out.Byte(b)
			continue
		}
		for _, shown := range filter.AppendVisible(room[:0], b) {
			out.Byte(shown)
		}
	}
}
