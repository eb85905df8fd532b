package layout

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/regex"
)

var nlCommand = command.Command{
	Name: "nl", Usage: "[OPTION]... [FILE]...", Summary: "number lines",
	Details: `STYLE is a for all lines, t for those not empty, n for none, or pREGEX for those that match.
A line of \:\:\: starts a header, \:\: a body and \: a footer.`,
	New: command.New[nl],
}

// The sections, each one less than the number of delimiters that start it.
const (
	footer = iota
	body
	header
)

type numbering struct {
	style byte
	re    *regex.Regexp
}

type nl struct {
	sections                       [3]numbering
	delimiter, separator, format   string
	first, step, width, blankGroup int
	continues                      bool

	number, blanks int
	overflowed     bool
}

func (n *nl) Flags(set *option.Set) {
	*n = nl{delimiter: `\:`, separator: "\t", format: "rn", first: 1, step: 1, width: 6, blankGroup: 1}
	n.sections = [...]numbering{footer: {style: 'n'}, body: {style: 't'}, header: {style: 'n'}}
	set.Value("-b, --body-numbering=STYLE", "which lines of the body to number; t by default", n.sections[body].setter("body"))
	set.Value("-f, --footer-numbering=STYLE", "the same for footers; n by default", n.sections[footer].setter("footer"))
	set.Value("-h, --header-numbering=STYLE", "the same for headers; n by default", n.sections[header].setter("header"))
	set.Value("-d, --section-delimiter=CC", `mark sections with CC, not \:`, func(value string) error {
		if n.delimiter = value; len(value) == 1 {
			n.delimiter += ":"
		}
		return nil
	})
	filter.Int(set, &n.step, math.MinInt, "-i, --line-increment=N", "count in steps of N", "invalid line number increment")
	filter.Int(set, &n.blankGroup, 1, "-l, --join-blank-lines=N", "count N empty lines as one", "invalid line number of blank lines")
	set.Value("-n, --number-format=FORMAT", "ln aligns left, rn right, and rz right with zeros", func(value string) error {
		if n.format = value; value != "ln" && value != "rn" && value != "rz" {
			return command.Usagef("invalid line numbering format: %s", filter.Quote(value))
		}
		return nil
	})
	set.Bool(&n.continues, "-p, --no-renumber", "go on counting in a new section")
	set.String(&n.separator, "-s, --number-separator=TEXT", "put TEXT after the number, not a tab")
	filter.Int(set, &n.first, math.MinInt, "-v, --starting-line-number=N", "start at N", "invalid starting line number")
	filter.Int(set, &n.width, 1, "-w, --number-width=N", "use N columns for the number, not 6", "invalid line number field width")
}

func (s *numbering) setter(section string) func(string) error {
	return func(value string) (err error) {
		if value == "" || !strings.Contains("atnp", value[:1]) {
			return command.Usagef("invalid %s numbering style: %s", section, filter.Quote(value))
		}
		if s.style = value[0]; s.style == 'p' {
			s.re, err = regex.Compile(value[1:], regex.Options{Syntax: regex.Basic})
		}
		return err
	}
}

func (n *nl) Run(_ context.Context, c *command.Call) error {
	section := n.sections[body]
	n.number = n.first
	for in := range c.Inputs(c.Args) {
		for line := range in.Lines('\n') {
			if marks := n.sectionMarks(line); marks > 0 {
				if section, line = n.sections[marks-1], nil; !n.continues {
					n.number, n.overflowed = n.first, false
				}
			} else if err := n.printNumber(c.Out, section, line); err != nil {
				return err
			}
			c.Out.Line(line)
		}
	}
	return nil
}

// sectionMarks is how many delimiters make up a line that starts a section, or 0.
func (n *nl) sectionMarks(line []byte) int {
	for marks := 1; marks <= len(n.sections) && len(line) > 0; marks++ {
		if len(line) == marks*len(n.delimiter) && string(line) == strings.Repeat(n.delimiter, marks) {
			return marks
		}
	}
	return 0
}

func (n *nl) counts(section numbering, line []byte) (bool, error) {
	switch section.style {
	case 'a':
		if n.blanks++; len(line) > 0 || n.blanks == n.blankGroup {
			n.blanks = 0
		}
		return n.blanks == 0, nil
	case 'p':
		return section.re.Match(line)
	}
	return section.style == 't' && len(line) > 0, nil
}

func (n *nl) printNumber(out *command.Output, section numbering, line []byte) error {
	counts, err := n.counts(section, line)
	switch {
	case !counts:
		filter.Repeat(out, ' ', n.width+len(n.separator))
		return err
	case n.overflowed:
		return errors.New("line number overflow")
	case n.format == "rn":
		out.Int(int64(n.number), n.width)
	case n.format == "ln":
		digits := strconv.Itoa(n.number)
		out.Print(digits)
		filter.Repeat(out, ' ', n.width-len(digits))
	default:
		fmt.Fprintf(out, "%0*d", n.width, n.number)
	}
	out.Print(n.separator)
	n.number, n.overflowed = n.number+n.step, n.number+n.step < n.number != (n.step < 0)
	return nil
}
