package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var xxdCommand = command.Command{
	Name: "xxd", Usage: "[OPTION]... [INPUT [OUTPUT]]", Summary: "make a hexadecimal dump, or turn one back into bytes",
	Failure: 2, UsageFailure: 1, New: command.New[xxd],
}

type xxdStyle uint8

const (
	xxdNormal xxdStyle = iota
	xxdBits
	xxdLittleEndian
	xxdInclude
	xxdPlain
)

type xxd struct {
	window
	style                     xxdStyle
	columns, group, shownAt   int
	name                      string
	fromEnd, reverts, oneLine bool
	skipsZeros, decimal       bool
	upper, upperNames         bool
}

func (x *xxd) Flags(set *option.Set) {
	x.window, x.columns, x.group = wholeInput(), -1, -1
	set.Bool(&x.skipsZeros, "-a", "print * for a run of lines of zeros")
	option.Choice(set, &x.style, xxdBits, "-b", "show bits")
	set.Bool(&x.upperNames, "-C", "with -i, put the names in capitals")
	set.Value("-c N", "show N bytes on a line", offsetFlag(&x.columns, "invalid number of columns"))
	set.Bool(&x.decimal, "-d", "show offsets in decimal")
	option.Choice(set, &x.style, xxdLittleEndian, "-e", "show each group as a little-endian number")
	set.Value("-g N", "put N bytes in a group", offsetFlag(&x.group, "invalid group size"))
	option.Choice(set, &x.style, xxdInclude, "-i", "print a C array")
	set.Value("-l N", "show at most N bytes", offsetFlag(&x.most, "invalid length"))
	set.String(&x.name, "-n NAME", "with -i, name the array")
	set.Value("-o N", "add N to the offsets shown", offsetFlag(&x.shownAt, "invalid offset"))
	option.Choice(set, &x.style, xxdPlain, "-p", "print only the digits")
	set.Bool(&x.reverts, "-r", "turn a dump back into bytes")
	set.Value("-s N", "start at byte N, or with -N that far from the end", func(value string) error {
		value, x.fromEnd = strings.CutPrefix(strings.TrimPrefix(value, "+"), "-")
		return offsetFlag(&x.skip, "invalid seek")(value)
	})
	set.Bool(&x.upper, "-u", "use capital digits")
}

// Prepare shortens the flags that are whole words, such as -ps and -len.
func (x *xxd) Prepare(args []string) []string {
	const words = " autoskip bits capitalize cols groupsize include len name offset plain postscript ps revert seek skip uppercase "
	args = slices.Clone(args)
	for i, arg := range args {
		if word := strings.TrimLeft(arg, "-"); word != arg && word != "" && strings.Contains(words, " "+word+" ") {
			if args[i] = "-" + word[:1]; word == "capitalize" {
				args[i] = "-C"
			}
		}
	}
	return args
}

func (x *xxd) settle() error {
	if x.oneLine = x.columns == 0; x.columns <= 0 {
		x.columns = [...]int{xxdNormal: 16, xxdBits: 6, xxdLittleEndian: 16, xxdInclude: 12, xxdPlain: 30}[x.style]
	}
	if x.group < 0 {
		x.group = [...]int{xxdNormal: 2, xxdBits: 1, xxdLittleEndian: 4, xxdPlain: 0}[x.style]
	}
	if x.group == 0 || x.group > x.columns {
		x.group = x.columns
	}
	switch {
	case x.columns > widestRow || x.columns > 256 && x.style < xxdInclude:
		return errors.New("invalid number of columns (max. 256).")
	case x.style == xxdLittleEndian && x.group&(x.group-1) != 0:
		return errors.New("number of octets per group must be a power of 2 with -e.")
	case x.reverts && x.style != xxdNormal && x.style != xxdPlain:
		return errors.New("Sorry, cannot revert this type of hexdump")
	}
	return nil
}

func (x *xxd) Run(ctx context.Context, c *command.Call) error {
	if err := cmp.Or(filter.Operands(c.Args, 0, 2), x.settle()); err != nil {
		c.Warnf("%v", err)
		return command.Exit(1)
	}
	output := filter.Operand(c.Args, 1, "")
	return filter.Read(c, filter.Operand(c.Args, 0, "-"), func(in *command.Input) error {
		if x.reverts {
			return x.revert(ctx, c, in, output)
		}
		if x.fromEnd {
			all := in.All()
			if x.skip > len(all) {
				return errors.New("Sorry, cannot seek.")
			}
			x.skip, in = len(all)-x.skip, c.NewInput(in.Name, bytes.NewReader(all))
			defer in.Close()
		}
		return filter.WriteFile(ctx, c, output, filter.Replace, func(out *command.Output) error {
			rows := x.rows(slices.Values([]*command.Input{in}), x.columns)
			switch x.style {
			case xxdInclude:
				x.printArray(out, rows, cmp.Or(x.name, filter.Operand(c.Args, 0, "")))
			case xxdPlain:
				x.printPlain(out, rows)
			default:
				x.printDump(out, rows)
			}
			return nil
		})
	})
}

type rowSeq = iter.Seq2[int, []byte]

func (x *xxd) digits(b byte) (high, low byte) {
	digits := "0123456789abcdef"
	if x.upper {
		digits = "0123456789ABCDEF"
	}
	return digits[b>>4], digits[b&0xf]
}

func (x *xxd) printPlain(out *command.Output, rows rowSeq) {
	for _, row := range rows {
		for _, b := range row {
			high, low := x.digits(b)
			out.Byte(high)
			out.Byte(low)
		}
		if !x.oneLine {
			out.Byte('\n')
		}
	}
	if x.oneLine {
		out.Byte('\n')
	}
}

func (x *xxd) printArray(out *command.Output, rows rowSeq, file string) {
	name := []byte(file)
	for i, b := range name {
		if !filter.IsLetter(b) && !filter.IsDigit(b) {
			name[i] = '_'
		}
	}
	if file != "" && filter.IsDigit(file[0]) {
		name = append([]byte("__"), name...)
	}
	length, format := "_len", "%s0x%02x"
	if x.upperNames {
		name, length = bytes.ToUpper(name), "_LEN"
	}
	if x.upper {
		format = "%s0X%02X"
	}
	if file != "" {
		out.Printf("unsigned char %s[] = {\n", name)
	}
	count, gap := 0, "  "
	for _, row := range rows {
		for _, b := range row {
			fmt.Fprintf(out, format, gap, b)
			gap = ", "
		}
		count, gap = count+len(row), ",\n  "
	}
	if count > 0 {
		out.Byte('\n')
	}
	if file != "" {
		out.Printf("};\nunsigned int %s%s = %d;\n", name, length, count)
	}
}

// printDump shows, of a run of zero rows under -a, the first, and the last if it ends the input.
func (x *xxd) printDump(out *command.Output, rows rowSeq) {
	var line []byte
	show := func(offset int, row []byte) {
		line = x.appendRow(line[:0], offset, row)
		out.Line(line)
	}
	zeroRow, run, runStart := make([]byte, x.columns), 0, 0
	showHidden := func(count int) {
		if count == 1 {
			show(runStart+x.columns, zeroRow)
		} else if count > 1 {
			out.Print("*\n")
		}
	}
	for offset, row := range rows {
		if !x.skipsZeros || !bytes.Equal(row, zeroRow) {
			showHidden(run - 1)
			show(offset, row)
			run = 0
		} else if run++; run == 1 {
			show(offset, row)
			runStart = offset
		}
	}
	if run > 1 {
		showHidden(run - 2)
		show(x.offset-x.columns, zeroRow)
	}
}

func (x *xxd) appendRow(line []byte, offset int, row []byte) []byte {
	base, perByte := 16, 2
	if x.decimal {
		base = 10
	}
	if x.style == xxdBits {
		perByte = 8
	}
	line = append(appendNumber(line, uint64(offset+x.shownAt), base, 8), ':', ' ')
	start, perGroup := len(line), perByte*x.group+1
	width := (perGroup*x.columns-1)/x.group + 2
	if x.style == xxdLittleEndian {
		width = perGroup*((x.columns+x.group-1)/x.group) + 1
	}
	for range width {
		line = append(line, ' ')
	}
	for i, b := range row {
		if x.style == xxdLittleEndian {
			i ^= x.group - 1
		}
		if at := start + i*perByte + i/x.group; x.style == xxdBits {
			appendNumber(line[:at], uint64(b), 2, 8)
		} else {
			line[at], line[at+1] = x.digits(b)
		}
	}
	for _, b := range row {
		line = append(line, printableOrDot(b))
	}
	return line
}
