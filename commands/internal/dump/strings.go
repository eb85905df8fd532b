package dump

import (
	"context"
	"fmt"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var stringsCommand = command.Command{
	Name: "strings", Usage: "[OPTION]... [FILE]...", Summary: "print the runs of printable characters in files", New: command.New[stringFinder],
}

type stringFinder struct {
	least                int
	radix, encoding      string
	separator            string
	showsName, allSpaces bool
}

func (s *stringFinder) Flags(set *option.Set) {
	s.least, s.encoding, s.separator = 4, "s", "\n"
	letter := func(target *string, letters string) func(string) error {
		return func(value string) error {
			if *target = value; len(value) != 1 || !strings.Contains(letters, value) {
				return command.Usagef("%s is not one of the letters %s", command.Quote(value), letters)
			}
			return nil
		}
	}
	set.Ignore("-a, --all", "read the whole file, as is always done")
	set.Value("-e, --encoding=CODE", "s for 7 bits, S for 8, b or l for 16 big or little endian, B or L for 32", letter(&s.encoding, "sSblBL"))
	set.Bool(&s.showsName, "-f, --print-file-name", "put the file's name before each run")
	filter.Int(set, &s.least, 1, "-n, --bytes=N", "print runs of at least N characters, not 4", "invalid minimum string length")
	filter.Int(set, &s.least, 1, "-NUM", "", "invalid minimum string length")
	option.Choice(set, &s.radix, "o", "-o", "the same as -t o")
	set.String(&s.separator, "-s, --output-separator=TEXT", "end each run with TEXT")
	set.Value("-t, --radix=RADIX", "put the offset before each run, in d, o or x", letter(&s.radix, "dox"))
	set.Bool(&s.allSpaces, "-w, --include-all-whitespace", "count newlines and the like as printable")
}

func (s *stringFinder) Run(_ context.Context, c *command.Call) error {
	for in := range c.Inputs(c.Args) {
		s.scan(c, in)
	}
	return nil
}

func (s *stringFinder) printable(char uint64) bool {
	b := byte(char)
	return char <= 0xff && (filter.IsPrint(b) || b == '\t' || s.encoding == "S" && b > 0x7f || s.allSpaces && '\n' <= b && b <= '\r')
}

func (s *stringFinder) scan(c *command.Call, in *command.Input) {
	size, bigEndian := 1<<(strings.Index("sSblBL", s.encoding)/2), strings.EqualFold(s.encoding, "b")
	// held is the start of a run that is not yet long enough.
	var held []byte
	length := 0
	for offset := 0; ; {
		data := in.Peek(size)
		step := 1
		if char := unsigned(data, size, bigEndian); len(data) < size || !s.printable(char) {
			if length >= s.least {
				c.Out.Print(s.separator)
			}
			if length, held = 0, held[:0]; len(data) < size {
				return
			}
		} else if step, length = size, length+1; length > s.least {
			c.Out.Byte(byte(char))
		} else if held = append(held, byte(char)); length == s.least {
			s.printLabel(c.Out, in.Name, offset-(length-1)*size)
			c.Out.Bytes(held)
		}
		in.Discard(step)
		offset += step
	}
}

func (s *stringFinder) printLabel(out *command.Output, name string, offset int) {
	if name == "-" {
		name = "{standard input}"
	}
	if s.showsName {
		out.Print(name + ": ")
	}
	if s.radix != "" {
		fmt.Fprintf(out, "%7"+s.radix+" ", offset)
	}
}
