package inspect

import (
	"context"
	"math"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
)

var (
	basenameCommand = command.Command{Name: "basename", Usage: "[OPTION]... NAME [SUFFIX]", Summary: "print the last part of a path", New: command.New[basename]}
	dirnameCommand  = command.Command{Name: "dirname", Usage: "[OPTION]... NAME...", Summary: "print a path without its last part", New: command.New[dirname]}
)

// lines prints results that end in a newline, or in NUL.
type lines struct{ zero bool }

// Flags declares -z.
func (l *lines) Flags(set *option.Set) { set.Bool(&l.zero, "-z, --zero", "end each line with NUL") }

func (l *lines) print(c *command.Call, text string) {
	if l.zero {
		c.Out.Print(text + "\x00")
	} else {
		c.Out.Println(text)
	}
}

func needOperands(c *command.Call) error { return filter.Operands(c.Args, 1, math.MaxInt) }

type basename struct {
	lines
	multiple bool
	suffix   string
}

// Flags declares GNU's flags.
func (b *basename) Flags(set *option.Set) {
	set.StopAtOperand = true
	set.Bool(&b.multiple, "-a, --multiple", "take every operand as a NAME")
	set.Value("-s, --suffix=SUFFIX", "like -a, and take SUFFIX off each", func(value string) error {
		b.multiple, b.suffix = true, value
		return nil
	})
	b.lines.Flags(set)
}

// Run prints each name.
func (b *basename) Run(_ context.Context, c *command.Call) error {
	names := c.Args
	if err := filter.Operands(names, 1, 2); err != nil && (!b.multiple || len(names) == 0) {
		return err
	} else if !b.multiple && len(names) == 2 {
		names, b.suffix = names[:1], names[1]
	}
	for _, name := range names {
		if name = meta.Base(name); name != b.suffix {
			name = strings.TrimSuffix(name, b.suffix)
		}
		b.print(c, name)
	}
	return nil
}

type dirname struct{ lines }

// Run prints each directory.
func (d *dirname) Run(_ context.Context, c *command.Call) error {
	for _, name := range c.Args {
		dir, _ := meta.Split(name)
		d.print(c, dir)
	}
	return needOperands(c)
}
