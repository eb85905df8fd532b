// Package cformat reads and writes numbers as the C library does, for the
// commands whose formats are printf's.
//
//	spec, rest := cformat.Parse("8.2f\n") // What follows the percent sign.
//	spec.Verb = rest[0]
//	text = spec.AppendFloat(text, 3.14159)
package cformat

import (
	"math"
	"strconv"
	"strings"
)

// Spec is one conversion, such as %-8.2f.
type Spec struct {
	Left, Plus, Space, Alternate, Zero bool
	// StarWidth and StarPrecision say that an argument gives the value. See SetWidth.
	StarWidth, StarPrecision bool
	// Verb is the conversion letter, which Parse leaves to its caller.
	Verb  byte
	Width int
	// Precision is negative when there is none.
	Precision int
}

// Parse reads the flags, width and precision that follow a percent sign.
func Parse(format string) (spec Spec, rest string) {
	rest = strings.TrimLeft(format, "-+ #0'")
	for _, flag := range []byte(format[:len(format)-len(rest)]) {
		switch flag {
		case '-':
			spec.Left = true
		case '+':
			spec.Plus = true
		case ' ':
			spec.Space = true
		case '#':
			spec.Alternate = true
		case '0':
			spec.Zero = true
		}
	}
	spec.Width, spec.StarWidth, rest = parseSize(rest)
	spec.Precision = -1
	if rest != "" && rest[0] == '.' {
		spec.Precision, spec.StarPrecision, rest = parseSize(rest[1:])
	}
	return spec, rest
}

// maxSize caps a width or precision far past any memory limit, so that sums cannot overflow.
const maxSize = math.MaxInt32

func parseSize(text string) (size int, star bool, rest string) {
	if text != "" && text[0] == '*' {
		return 0, true, text[1:]
	}
	for ; text != "" && isDigit(text[0]); text = text[1:] {
		size = min(size*10+int(text[0]-'0'), maxSize)
	}
	return size, false, text
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// SetWidth takes the argument of a star. A negative one aligns left.
func (s *Spec) SetWidth(width int64) {
	width = max(min(width, maxSize), -maxSize)
	s.Left = s.Left || width < 0
	s.Width = int(max(width, -width))
}

// SetPrecision takes the argument of a star. A negative one is no precision.
func (s *Spec) SetPrecision(precision int64) { s.Precision = int(max(min(precision, maxSize), -1)) }

// Size is how much the spec can add to its argument, for a check against the memory limit.
func (s *Spec) Size() int { return max(s.Width, s.Precision) }

// AppendPadded appends text, which counts as length columns, with spaces up to the width.
func (s *Spec) AppendPadded(dst []byte, text string, length int) []byte {
	if s.Left {
		return repeat(append(dst, text...), ' ', s.Width-length)
	}
	return append(repeat(dst, ' ', s.Width-length), text...)
}

// AppendString is C's %s, which counts bytes.
func (s *Spec) AppendString(dst []byte, text string) []byte {
	if s.Precision >= 0 && s.Precision < len(text) {
		text = text[:s.Precision]
	}
	return s.AppendPadded(dst, text, len(text))
}

// AppendInt is %d. With the verbs o, u, x and X it takes n as unsigned.
func (s *Spec) AppendInt(dst []byte, n int64) []byte {
	var scratch [24]byte
	magnitude, base, negative := uint64(n), 10, false
	switch s.Verb {
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
	case 'd', 'i':
		if negative = n < 0; negative {
			magnitude = -magnitude
		}
	}
	return s.AppendDigits(dst, negative, strconv.AppendUint(scratch[:0], magnitude, base))
}

// AppendDigits is AppendInt for an integer of any size, given in the verb's base. It may change digits.
func (s *Spec) AppendDigits(dst []byte, negative bool, digits []byte) []byte {
	zero := len(digits) == 1 && digits[0] == '0'
	if zero && s.Precision == 0 {
		digits = nil
	}
	zeros, prefix := s.Precision-len(digits), ""
	switch {
	case s.Verb == 'd' || s.Verb == 'i':
		prefix = s.sign(negative)
	case s.Verb == 'o' && s.Alternate && (!zero || digits == nil):
		zeros = max(zeros, 1)
	case s.Verb == 'x' && s.Alternate && !zero:
		prefix = "0x"
	case s.Verb == 'X' && s.Alternate && !zero:
		prefix = "0X"
	}
	return s.assemble(dst, prefix, zeros, digits, s.Precision < 0)
}

func (s *Spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.Plus:
		return "+"
	case s.Space:
		return " "
	}
	return ""
}

// assemble lays out a number: padding, sign or base, leading zeros, digits.
func (s *Spec) assemble(dst []byte, prefix string, zeros int, digits []byte, zeroFills bool) []byte {
	if s.Verb < 'a' {
		for i, b := range digits {
			if b >= 'a' {
				digits[i] = b - 'a' + 'A'
			}
		}
	}
	zeros = max(zeros, 0)
	padding := max(s.Width-len(prefix)-zeros-len(digits), 0)
	switch {
	case s.Left:
	case s.Zero && zeroFills:
		zeros, padding = zeros+padding, 0
	default:
		dst, padding = repeat(dst, ' ', padding), 0
	}
	dst = repeat(append(dst, prefix...), '0', zeros)
	return repeat(append(dst, digits...), ' ', padding)
}

func repeat(dst []byte, b byte, count int) []byte {
	for range count {
		dst = append(dst, b)
	}
	return dst
}
