package basic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var numfmtCommand = command.Command{
	Name: "numfmt", Usage: "[OPTION]... [NUMBER]...", Summary: "convert numbers to and from sizes such as 1.5K",
	Details: "UNIT is none, si (1K is 1000), iec (1K is 1024), iec-i (1Ki is 1024) or, for --from, auto.",
	New:     command.New[numfmt],
}

const statusBadNumber = 2

type numfmt struct {
	scaler
	format             *numberFormat
	fields             [][2]int
	delimiter, invalid string
	suffix             string
	header, padding    int
	terminator         byte
}

func (n *numfmt) Flags(set *option.Set) {
	*n = numfmt{
		scaler: scaler{from: "none", to: "none", round: "from-zero", fromUnit: 1, toUnit: 1},
		format: &numberFormat{spec: cformat.Spec{Verb: 'f', Precision: -1}}, invalid: "abort", terminator: '\n',
	}
	word := func(target *string, spec, help, choices string) {
		set.Value(spec, help, func(value string) (err error) {
			*target, err = option.Match(variableName(spec), value, strings.Fields(choices)...)
			return err
		})
	}
	word(&n.from, "--from=UNIT", "read suffixes as UNIT", "none auto si iec iec-i")
	word(&n.to, "--to=UNIT", "write suffixes as UNIT", "none si iec iec-i")
	set.Value("--from-unit=N", "the input counts in units of N", unitSize(&n.fromUnit))
	set.Value("--to-unit=N", "the output counts in units of N", unitSize(&n.toUnit))
	word(&n.round, "--round=METHOD", "up, down, from-zero (the default), towards-zero or nearest", "up down from-zero towards-zero nearest")
	word(&n.invalid, "--invalid=MODE", "on a bad number: abort (the default), fail, warn or ignore", "abort fail warn ignore")
	set.Value("-d, --delimiter=X", "fields end at X, not at blanks", func(value string) error {
		if n.delimiter = cmp.Or(value, "\x00"); len(value) > 1 {
			return errors.New("the delimiter must be a single character")
		}
		return nil
	})
	set.Value("--field=FIELDS", "convert these fields, as cut lists them (default 1)", n.setFields)
	set.Value("--format=FORMAT", "print with a format such as %8.2f", func(value string) (err error) {
		n.format, err = parseNumberFormat(value, "f")
		return err
	})
	set.Value("--header[=N]", "copy the first N lines (default 1)", func(value string) (err error) {
		if n.header, err = strconv.Atoi(cmp.Or(value, "1")); err != nil || n.header < 1 {
			return fmt.Errorf("invalid header value %s", filter.Quote(value))
		}
		return nil
	})
	set.Value("--padding=N", "pad to N characters; a negative N aligns left", func(value string) (err error) {
		if n.padding, err = strconv.Atoi(value); err != nil || n.padding == 0 {
			return fmt.Errorf("invalid padding value %s", filter.Quote(value))
		}
		return nil
	})
	set.String(&n.suffix, "--suffix=SUFFIX", "add SUFFIX to the output, and allow it in the input")
	set.Ignore("--grouping", "no effect: the locale groups no digits")
	option.Choice(set, &n.terminator, 0, "-z, --zero-terminated", "lines end with NUL")
}

func unitSize(target *int64) func(string) error {
	return func(text string) error {
		if text != "" && strings.Contains(powerLetters, text[:1]) {
			text = "1" + text
		}
		size, _, err := (&scaler{from: "auto"}).read(text)
		if err != nil || size.Sign() <= 0 || !size.IsInt() || !size.Num().IsInt64() {
			return fmt.Errorf("invalid unit size: %s", filter.Quote(text))
		}
		*target = size.Num().Int64()
		return nil
	}
}

func (n *numfmt) setFields(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = cmp.Or(from, "0")
		}
		first, firstErr := strconv.Atoi(cmp.Or(from, "1"))
		last, lastErr := strconv.Atoi(cmp.Or(to, strconv.Itoa(math.MaxInt)))
		if firstErr != nil || lastErr != nil || first < 1 || last < first {
			return command.Usagef("invalid field value %s", filter.Quote(item))
		}
		n.fields = append(n.fields, [2]int{first, last})
	}
	return nil
}

func (n *numfmt) Run(_ context.Context, c *command.Call) error {
	if n.fields == nil {
		n.fields = [][2]int{{1, 1}}
	}
	if spec := &n.format.spec; spec.Width > 0 && (spec.Left || !spec.Zero) {
		if n.padding, spec.Width = spec.Width, 0; spec.Left {
			n.padding = -n.padding
		}
	}
	c.Reserve(n.format.spec.Size() + max(n.padding, -n.padding))
	if len(c.Args) > 0 {
		for _, arg := range c.Args {
			if err := n.line(c, arg); err != nil {
				return err
			}
			c.Out.Byte(n.terminator)
		}
		return nil
	}
	for in := range c.Inputs(nil) {
		for range n.header {
			c.Out.Bytes(in.Line(n.terminator))
		}
		for line := in.Line(n.terminator); len(line) > 0; line = in.Line(n.terminator) {
			text, ended := strings.CutSuffix(string(line), string(rune(n.terminator)))
			if err := n.line(c, text); err != nil {
				return err
			}
			if ended {
				c.Out.Byte(n.terminator)
			}
		}
	}
	return nil
}

func (n *numfmt) line(c *command.Call, rest string) error {
	for index := 1; ; index++ {
		field, more := "", false
		field, rest, more = n.cutField(rest)
		if slices.ContainsFunc(n.fields, func(span [2]int) bool { return span[0] <= index && index <= span[1] }) {
			converted, err := n.convert(field, index)
			switch {
			case err == nil:
				field = converted
			case n.invalid == "abort":
				c.Warnf("%v", err)
				return command.Exit(statusBadNumber)
			case n.invalid == "fail":
				c.Status = statusBadNumber
				fallthrough
			case n.invalid == "warn":
				c.Warnf("%v", err)
			}
		}
		if c.Out.Print(field); !more {
			return nil
		}
		c.Out.Print(cmp.Or(n.delimiter, " "))
	}
}

// cutField takes a field. With no delimiter it keeps its leading blanks.
func (n *numfmt) cutField(line string) (field, rest string, more bool) {
	if n.delimiter != "" {
		return strings.Cut(line, n.delimiter)
	}
	start := len(line) - len(strings.TrimLeft(line, " \t\n"))
	if length := strings.IndexAny(line[start:], " \t\n"); length >= 0 {
		return line[:start+length], line[start+length+1:], true
	}
	return line, "", false
}

func (n *numfmt) convert(field string, index int) (string, error) {
	field = strings.TrimSuffix(field, n.suffix)
	number, padding := strings.TrimLeft(field, " \t"), n.padding
	if padding == 0 && n.delimiter == "" && (number != field || index > 1) {
		padding = len(field)
	}
	text, err := n.rescale(number, n.format.spec)
	text += n.suffix
	var pad cformat.Spec
	pad.SetWidth(int64(padding))
	return string(pad.AppendPadded([]byte(n.format.prefix), text, utf8.RuneCountInString(text))) + n.format.suffix, err
}
