package sorting

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// codedLine is a line with the code of its keys, for -m and -c, which compare two lines at a time.
type codedLine struct{ text, code []byte }

func (s *sorter) load(line *codedLine, text []byte) {
	if line.text = text; len(s.keys) > 0 {
		line.code = s.appendKeys(line.code[:0], text, maxHeld)
	}
}

// copyOf makes l outlast the next read.
func (l *codedLine) copyOf(other *codedLine) {
	l.text, l.code = append(l.text[:0], other.text...), append(l.code[:0], other.code...)
}

func (s *sorter) compare(a, b *codedLine) int {
	if len(s.keys) > 0 {
		if order := bytes.Compare(a.code, b.code); order != 0 || s.stable || s.unique {
			return order
		}
	}
	if s.global.reverse {
		a, b = b, a
	}
	return bytes.Compare(a.text, b.text)
}

// source is a file that is being merged, at its first line that is not yet printed.
type source struct {
	codedLine
	in *command.Input
}

func (s *sorter) advance(from *source) (more bool) {
	line := from.in.Line(s.terminator)
	text, _ := filter.Chomp(line, s.terminator)
	s.load(&from.codedLine, text)
	return len(line) > 0
}

func (s *sorter) mergeFiles(ctx context.Context, c *command.Call, names []string) error {
	const maxOpen = 16
	var sources []*source
	for name := range c.Prefetched(names) {
		in, err := open(c, name)
		if err != nil {
			return err
		}
		defer in.Close()
		// The output may replace an input, and two readers cannot share standard input.
		if s.output != "" || len(sources) >= maxOpen || name == "-" && slices.Contains(names[len(sources)+1:], name) {
			whole := in.All()
			if in.Close(); in.Err() != nil {
				return readError(in)
			}
			in = c.NewInput(name, bytes.NewReader(whole))
		}
		sources = append(sources, &source{in: in})
	}
	return filter.WriteFile(ctx, c, s.output, filter.Replace, func(out *command.Output) error {
		s.interleave(out, slices.DeleteFunc(slices.Clone(sources), func(from *source) bool { return !s.advance(from) }))
		for _, from := range sources {
			if err := readError(from.in); err != nil {
				return err
			}
		}
		return nil
	})
}

// interleave prints the least first line of the files, again and again, whether or not they are in order.
func (s *sorter) interleave(out *command.Output, sources []*source) {
	var last codedLine
	for first := true; len(sources) > 0; first = false {
		least := 0
		for i := 1; i < len(sources); i++ {
			if s.compare(&sources[i].codedLine, &sources[least].codedLine) < 0 {
				least = i
			}
		}
		from := sources[least]
		if !s.unique || first || s.compare(&last, &from.codedLine) != 0 {
			out.Bytes(from.text)
			if out.Byte(s.terminator); s.unique {
				last.copyOf(&from.codedLine)
			}
		}
		if !s.advance(from) {
			sources = slices.Delete(sources, least, least+1)
		}
	}
}

func (s *sorter) checkOrder(c *command.Call, names []string) error {
	switch {
	case s.check && s.checkQuietly:
		return errors.New("options '-cC' are incompatible")
	case len(names) > 1:
		return fmt.Errorf("extra operand %s not allowed with -c", command.Quote(names[1]))
	case s.output != "":
		return errors.New("options '-co' are incompatible")
	}
	in, err := c.Open(names[0])
	if err != nil {
		return filter.Because("open failed: "+command.QuoteIfNeeded(names[0]), err)
	}
	defer in.Close()
	var previous, current codedLine
	number, greatest := 0, 0
	if s.unique {
		greatest = -1 // Equal lines are out of order too.
	}
	for line := range in.Lines(s.terminator) {
		s.load(&current, line)
		if number++; number > 1 && s.compare(&previous, &current) > greatest {
			if s.check {
				c.Warnf("%s:%d: disorder: %s", names[0], number, line)
			}
			return command.Exit(1)
		}
		previous.copyOf(&current)
	}
	return readError(in)
}
