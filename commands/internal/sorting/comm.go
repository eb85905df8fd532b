package sorting

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var commCommand = command.Command{
	Name: "comm", Usage: "[OPTION]... FILE1 FILE2", Summary: "compare two sorted files, in three columns", New: command.New[comm],
}

type comm struct {
	pairing
	hidden    [3]bool
	separator string
	total     bool
	counts    [3]int64
}

// commSide is an input with its current line.
type commSide struct {
	in    *command.Input
	line  []byte
	ended bool
}

func (m *comm) Flags(set *option.Set) {
	m.separator = "\t"
	set.Bool(&m.hidden[0], "-1", "hide the lines that only FILE1 has")
	set.Bool(&m.hidden[1], "-2", "hide the lines that only FILE2 has")
	set.Bool(&m.hidden[2], "-3", "hide the lines that both have")
	set.String(&m.separator, "--output-delimiter=TEXT", "part the columns with TEXT")
	set.Bool(&m.total, "--total", "end with the number of lines in each column")
	m.declare(set)
}

func (m *comm) Run(_ context.Context, c *command.Call) error {
	m.separator = cmp.Or(m.separator, "\x00")
	return m.read(c, func(first, second *command.Input) error {
		a, b := &commSide{in: first}, &commSide{in: second}
		err := cmp.Or(m.advance(c, 0, a), m.advance(c, 1, b))
		for err == nil && (!a.ended || !b.ended) {
			switch order := bytes.Compare(a.line, b.line); {
			case b.ended || !a.ended && order < 0:
				m.print(c.Out, 0, a.line)
				err = m.advance(c, 0, a)
			case a.ended || order > 0:
				m.print(c.Out, 1, b.line)
				err = m.advance(c, 1, b)
			default:
				m.print(c.Out, 2, a.line)
				err = cmp.Or(m.advance(c, 0, a), m.advance(c, 1, b))
			}
		}
		if err == nil && m.total {
			c.Out.Printf("%[2]d%[1]s%[3]d%[1]s%[4]d%[1]stotal%[5]c", m.separator, m.counts[0], m.counts[1], m.counts[2], m.terminator)
		}
		return err
	})
}

func (m *comm) advance(c *command.Call, index int, side *commSide) error {
	next := side.in.Line(m.terminator)
	side.ended = len(next) == 0
	next, _ = filter.Chomp(next, m.terminator)
	misplaced := !side.ended && m.checks(index) && bytes.Compare(next, side.line) < 0
	side.line = append(side.line[:0], next...)
	if misplaced {
		return m.outOfOrder(c, index, fmt.Errorf("file %d is not in sorted order", index+1))
	}
	return nil
}

func (m *comm) print(out *command.Output, column int, line []byte) {
	m.seenUnpaired = m.seenUnpaired || column < 2
	if m.counts[column]++; m.hidden[column] {
		return
	}
	for _, hidden := range m.hidden[:column] {
		if !hidden {
			out.Print(m.separator)
		}
	}
	out.Bytes(line)
	out.Byte(m.terminator)
}
