package basic

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var seqCommand = command.Command{
	Name: "seq", Usage: "[OPTION]... [FIRST [INCREMENT]] LAST", Summary: "print a sequence of numbers", New: command.New[seq],
}

type seq struct {
	format     *numberFormat
	separator  string
	equalWidth bool
}

// numberFormat is a format with exactly one conversion.
type numberFormat struct {
	prefix, suffix string
	spec           cformat.Spec
}

// parseNumberFormat reads a format whose conversion is one of verbs.
func parseNumberFormat(format, verbs string) (*numberFormat, error) {
	fault := func(problem string) (*numberFormat, error) {
		return nil, fmt.Errorf("format %s %s", filter.Quote(format), problem)
	}
	// No argument holds a NUL, so it can stand for %% meanwhile.
	prefix, rest, found := strings.Cut(strings.ReplaceAll(format, "%%", "\x00"), "%")
	spec, rest := cformat.Parse(rest)
	switch rest = strings.TrimPrefix(rest, "L"); {
	case !found:
		return fault("has no % directive")
	case rest == "":
		return fault("ends in %")
	case strings.IndexByte(verbs, rest[0]) < 0 || spec.StarWidth || spec.StarPrecision:
		return fault("has unknown %" + rest[:1] + " directive")
	case strings.Contains(rest, "%"):
		return fault("has too many % directives")
	}
	spec.Verb = rest[0]
	return &numberFormat{strings.ReplaceAll(prefix, "\x00", "%"), strings.ReplaceAll(rest[1:], "\x00", "%"), spec}, nil
}

func (s *seq) Flags(set *option.Set) {
	s.separator, set.StopAtOperand = "\n", true
	set.Value("-f, --format=FORMAT", "print with printf's floating-point FORMAT", func(value string) (err error) {
		s.format, err = parseNumberFormat(value, "aAeEfFgG")
		return err
	})
	set.String(&s.separator, "-s, --separator=STRING", "put STRING between numbers, not a newline")
	set.Bool(&s.equalWidth, "-w, --equal-width", "pad with leading zeros")
}

// Prepare ends the flags before a negative number.
func (s *seq) Prepare(args []string) []string {
	for i := 0; i < len(args) && len(args[i]) > 1 && args[i][0] == '-' && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case strings.Contains(".0123456789", arg[1:2]):
			return slices.Concat(args[:i], []string{"--"}, args[i:])
		case slices.Contains([]string{"-f", "-s", "-wf", "-ws", "--format", "--separator"}, arg):
			i++
		}
	}
	return args
}

// bound is an operand, with the digits that it shows before and after the point.
type bound struct {
	cformat.Long
	width int
	// precision is negative for a hexadecimal fraction.
	precision int
}

func parseBound(arg string) (b bound, err error) {
	var rest string
	var inRange bool
	switch b.Long, rest, inRange = cformat.ScanLong(arg); {
	case rest != "" || arg == "" || !inRange:
		return b, command.Usagef("invalid floating point argument: %s", filter.Quote(arg))
	case b.NaN:
		return b, command.Usagef("invalid 'not-a-number' argument: %s", filter.Quote(arg))
	case strings.ContainsAny(arg, "xX") && strings.ContainsAny(arg, ".pP"):
		b.precision = -1
	case !strings.ContainsAny(arg, "xX") && !b.IsInf():
		mantissa, exponent, _ := strings.Cut(strings.ToLower(strings.TrimLeft(arg, cformat.Spaces+"+")), "e")
		whole, fraction, _ := strings.Cut(mantissa, ".")
		shift, _ := strconv.Atoi(exponent)
		if strings.Trim(whole, "-") == "" {
			whole += "0"
		}
		b.width, b.precision = len(whole)+max(shift, 0), max(len(fraction)-shift, 0)
	}
	if cformat.DigitsLength(arg, 10) == len(arg) { // A plain integer is exact at any size.
		b.SetPrec(max(b.Prec(), 4*uint(len(arg)))).SetString(arg)
	}
	return b, nil
}

func (s *seq) Run(_ context.Context, c *command.Call) (err error) {
	switch {
	case len(c.Args) == 0:
		return command.Usagef("missing operand")
	case len(c.Args) > 3:
		return command.Usagef("extra operand %s", filter.Quote(c.Args[3]))
	case s.format != nil && s.equalWidth:
		return command.Usagef("format string may not be specified when printing equal width strings")
	}
	args := [3]string{"1", "1", c.Args[len(c.Args)-1]}
	copy(args[:], c.Args[:len(c.Args)-1])
	var bounds [3]bound
	for i, arg := range args {
		if bounds[i], err = parseBound(arg); err != nil {
			return err
		}
	}
	first, step, last := bounds[0], bounds[1], bounds[2]
	if step.Sign() == 0 || step.IsInf() {
		return command.Usagef("invalid Zero increment value: %s", filter.Quote(args[1]))
	}
	if first.Cmp(last.Float) == step.Sign() {
		return nil
	}
	if s.format == nil {
		s.format = s.defaultFormat(first, step, last)
	}
	c.Reserve(s.format.spec.Size())
	if !s.printIntegers(c.Out, first, step, last) {
		s.printFloats(c.Out, first, step, last)
	}
	c.Out.Byte('\n')
	return nil
}

func (s *seq) defaultFormat(first, step, last bound) *numberFormat {
	if min(first.precision, step.precision, last.precision) < 0 {
		return &numberFormat{spec: cformat.Spec{Verb: 'g', Precision: -1}}
	}
	spec := cformat.Spec{Verb: 'f', Zero: true, Precision: max(first.precision, step.precision)}
	if s.equalWidth {
		spec.Width = max(first.width, last.width) + spec.Precision + min(spec.Precision, 1)
	}
	return &numberFormat{spec: spec}
}

// printIntegers is the quick way, and reports whether it applies.
func (s *seq) printIntegers(out *command.Output, first, step, last bound) bool {
	const limit = math.MaxInt64 / 4
	small := func(b bound) (int64, bool) {
		n, accuracy := b.Int64()
		return n, accuracy == big.Exact && -limit < n && n < limit && (n != 0 || !b.Signbit())
	}
	from, fromOK := small(first)
	by, byOK := small(step)
	to, toOK := small(last)
	spec := s.format.spec
	if !fromOK || !byOK || !toOK || spec.Verb != 'f' || spec.Precision != 0 || spec.Alternate {
		return false
	}
	spec.Verb, spec.Precision = 'd', -1
	plain := spec == cformat.Spec{Verb: 'd', Zero: true, Precision: -1}
	between := s.format.suffix + s.separator + s.format.prefix
	text := spec.AppendInt([]byte(s.format.prefix), from)
	for range (to - from) / by {
		if text = append(text, between...); len(text) > 512 {
			out.Bytes(text)
			text = text[:0]
		}
		if from += by; plain {
			text = strconv.AppendInt(text, from, 10)
		} else {
			text = spec.AppendInt(text, from)
		}
	}
	out.Bytes(append(text, s.format.suffix...))
	return true
}

func (s *seq) printFloats(out *command.Output, first, step, last bound) {
	value := new(big.Float).SetPrec(max(first.Prec(), step.Prec(), last.Prec())).Set(first.Float)
	var text []byte
	for i, steps := int64(0), countSteps(first, step, last); i <= steps; i++ {
		if i > 0 {
			out.Print(s.separator)
			value.SetInt64(i).Mul(value, step.Float).Add(value, first.Float)
		}
		text = s.format.spec.AppendLong(append(text[:0], s.format.prefix...), cformat.Long{Float: value})
		out.Bytes(append(text, s.format.suffix...))
	}
}

// countSteps works in decimal fractions, in which three steps of 0.1 reach 0.3 exactly.
func countSteps(first, step, last bound) int64 {
	if first.IsInf() || last.IsInf() {
		return math.MaxInt64
	}
	exact := func(b bound) *big.Rat {
		fraction, _ := new(big.Rat).SetString(b.Text('g', -1))
		return fraction
	}
	ratio := exact(last)
	ratio.Sub(ratio, exact(first)).Quo(ratio, exact(step))
	steps := new(big.Int).Quo(ratio.Num(), ratio.Denom())
	if !steps.IsInt64() {
		return math.MaxInt64
	}
	return steps.Int64()
}
