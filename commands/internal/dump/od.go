package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var odCommand = command.Command{
	Name: "od", Usage: "[OPTION]... [FILE]...", Summary: "show bytes in octal and other forms",
	Details: `TYPE is a (names), c (characters), or one of d, u, o, x and f with a size in bytes, such as x1.
A z after it adds the printable characters.`,
	New: command.New[od],
}

type od struct {
	window
	repeats
	types     []odType
	radix     byte
	width     int
	bigEndian bool
}

type odType struct {
	kind      byte
	size      int
	showsText bool
}

func (o *od) Flags(set *option.Set) {
	o.window, o.radix, o.width = wholeInput(), 'o', 16
	set.Value("-A, --address-radix=RADIX", "show offsets in d, o or x, or n for none", func(value string) error {
		if value == "" || !strings.Contains("doxn", value[:1]) {
			return fmt.Errorf("invalid output address radix '%.1s'; it must be one character from [doxn]", value)
		}
		o.radix = value[0]
		return nil
	})
	set.Value("--endian=ORDER", "read numbers as big or little endian", func(value string) error {
		order, err := option.Match("--endian", value, "little", "big")
		o.bigEndian = order == "big"
		return err
	})
	set.Value("-j, --skip-bytes=N", "skip N bytes first", offsetFlag(&o.skip, "invalid -j argument"))
	set.Value("-N, --read-bytes=N", "show at most N bytes", offsetFlag(&o.most, "invalid -N argument"))
	set.Value("-t, --format=TYPE", "add a line of this type", o.addTypes)
	set.Bool(&o.shown, "-v, --output-duplicates", "print repeated lines, not *")
	set.Value("-w[N], --width[=N]", "show N bytes on a line, not 16", func(value string) error {
		return offsetFlag(&o.width, "invalid -w argument")(cmp.Or(value, "32"))
	})
	for _, short := range [...][2]string{
		{"-a", "a"}, {"-b", "o1"}, {"-c", "c"}, {"-d", "u2"}, {"-f", "f4"}, {"-i", "d4"}, {"-l", "d8"}, {"-o", "o2"}, {"-s", "d2"}, {"-x, -h", "x2"},
	} {
		set.Value(short[0], "the same as -t "+short[1], func(string) error { return o.addTypes(short[1]) })
	}
	set.Refuse("-S, --strings=N", "use strings")
}

func (o *od) addTypes(list string) error {
	for rest := list; rest != ""; {
		t := odType{kind: rest[0], size: 1}
		switch rest = rest[1:]; t.kind {
		case 'a', 'c':
		case 'd', 'o', 'u', 'x':
			t.size, rest = cutSize(rest, "CSIL", 4)
		case 'f':
			t.size, rest = cutSize(rest, "\x00\x00FDL", 8)
		default:
			return fmt.Errorf("invalid character '%c' in type string %s", t.kind, filter.Quote(list))
		}
		if t.size == 0 || t.size > 8 || t.size&(t.size-1) != 0 || t.kind == 'f' && t.size < 4 {
			return fmt.Errorf("invalid type string %s; there is no such type of %d bytes", filter.Quote(list), t.size)
		}
		rest, t.showsText = strings.CutPrefix(rest, "z")
		o.types = append(o.types, t)
	}
	return nil
}

// cutSize reads a number, or one of the letters that stand for 1, 2, 4 and so on.
func cutSize(text, letters string, usual int) (int, string) {
	if size, rest, ok := filter.CutNumber(text); ok {
		return size, rest
	} else if text != "" && strings.Contains(letters, text[:1]) {
		return 1 << strings.Index(letters, text[:1]), text[1:]
	}
	return usual, text
}

// columns is the most that a value takes.
func (t odType) columns() int {
	largest := uint64(math.MaxUint64) >> (64 - 8*t.size)
	switch t.kind {
	case 'd':
		return len(strconv.FormatUint(largest/2, 10)) + 1
	case 'u':
		return len(strconv.FormatUint(largest, 10))
	case 'o':
		return (8*t.size + 2) / 3
	case 'x':
		return 2 * t.size
	case 'f':
		return 15 + 9*(t.size/8)
	}
	return 3
}

func (t odType) appendValue(dst []byte, n uint64) []byte {
	switch t.kind {
	case 'a':
		return appendNamed(dst, byte(n)&0x7f)
	case 'c':
		return appendEscaped(dst, byte(n))
	case 'd':
		return strconv.AppendInt(dst, signed(n, t.size), 10)
	case 'u':
		return strconv.AppendUint(dst, n, 10)
	case 'o':
		return appendNumber(dst, n, 8, t.columns())
	case 'x':
		return appendNumber(dst, n, 16, t.columns())
	}
	return appendFloat(dst, n, t.size)
}

// appendFloat writes the fewest digits that read back as the same number.
func appendFloat(dst []byte, bits uint64, size int) []byte {
	value := math.Float64frombits(bits)
	if size == 4 {
		value = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		spec := cformat.Spec{Verb: 'g', Precision: -1}
		return spec.AppendFloat(dst, value)
	}
	return strconv.AppendFloat(dst, value, 'g', -1, 8*size)
}

func (o *od) Run(_ context.Context, c *command.Call) error {
	if o.types == nil {
		o.types = []odType{{kind: 'o', size: 2}}
	}
	if o.width > widestRow {
		return fmt.Errorf("the width may be at most %d", widestRow)
	}
	unit, columns := 1, 0
	for _, t := range o.types {
		unit = max(unit, t.size)
	}
	if o.width == 0 || o.width%unit != 0 {
		c.Warnf("warning: invalid width %d; using %d instead", o.width, unit)
		o.width = unit
	}
	for _, t := range o.types {
		columns = max(columns, (t.columns()+1)*o.width/t.size)
	}
	for offset, row := range o.rows(c.Inputs(c.Args), o.width) {
		if !o.hides(c, row) {
			o.printRow(c.Out, offset, row, columns)
		}
	}
	if o.skip > 0 {
		return errors.New("cannot skip past end of combined input")
	} else if o.radix != 'n' && o.opened {
		c.Out.Line(o.address(o.offset))
	}
	return nil
}

func (o *od) address(offset int) []byte {
	switch o.radix {
	case 'o':
		return appendNumber(nil, uint64(offset), 8, 7)
	case 'd':
		return appendNumber(nil, uint64(offset), 10, 7)
	case 'x':
		return appendNumber(nil, uint64(offset), 16, 6)
	}
	return nil
}

// printRow prints a line for each type. All spread their values over the same columns, so that they line up.
func (o *od) printRow(out *command.Output, offset int, row []byte, columns int) {
	address := o.address(offset)
	var scratch [32]byte
	for i, t := range o.types {
		if i == 0 {
			out.Bytes(address)
		} else {
			filter.Repeat(out, ' ', len(address))
		}
		used := 0
		for at := 0; at < len(row); at += t.size {
			value := t.appendValue(scratch[:0], unsigned(row[at:min(at+t.size, len(row))], t.size, o.bigEndian))
			end := (columns*(at+t.size) + o.width - 1) / o.width
			filter.Repeat(out, ' ', end-used-len(value))
			out.Bytes(value)
			used = end
		}
		if t.showsText {
			filter.Repeat(out, ' ', columns-used)
			out.Print("  >")
			for _, b := range row {
				out.Byte(printableOrDot(b))
			}
			out.Byte('<')
		}
		out.Byte('\n')
	}
}
