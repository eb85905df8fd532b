package cformat

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Spaces is what C's isspace accepts.
const Spaces = " \t\n\v\f\r"

// Long is the 80-bit long double of x86, in which bash and the GNU tools count.
// It rounds 2.675 and the like otherwise than a double does.
type Long struct {
	*big.Float
	// NaN leaves only the sign of Float with a meaning.
	NaN bool
}

const (
	longMantissaBits = 64
	longMaxExponent  = 16384
	longMinExponent  = -16444
)

// NewLong returns n. Arithmetic with it as the receiver rounds as a long double does.
func NewLong(n int64) Long { return Long{Float: new(big.Float).SetPrec(longMantissaBits).SetInt64(n)} }

// Double is the nearest double.
func (l Long) Double() float64 {
	value, _ := l.Float64()
	if l.NaN {
		return math.Copysign(math.NaN(), value)
	}
	return value
}

// ScanLong is strtold. With no number at the start of text, rest is all of it.
func ScanLong(text string) (value Long, rest string, inRange bool) {
	unsigned, negative := cutSign(text)
	value, inRange = NewLong(0), true
	switch length, hex := floatLength(unsigned); {
	case length > 0:
		rest, inRange = unsigned[length:], value.parse(unsigned[:length], hex)
	case hasPrefixFold(unsigned, "infinity"):
		value.Float, rest = value.SetInf(false), unsigned[len("infinity"):]
	case hasPrefixFold(unsigned, "inf"):
		value.Float, rest = value.SetInf(false), unsigned[len("inf"):]
	case hasPrefixFold(unsigned, "nan"):
		value.NaN, rest = true, unsigned[len("nan"):]
	default:
		return value, text, true
	}
	if negative {
		value.Neg(value.Float)
	}
	return value, rest, inRange
}

func (l Long) parse(number string, hex bool) (inRange bool) {
	_, _, err := l.Parse(number, 0)
	tiny := strings.Contains(number, "-")
	if err == nil && l.MantExp(nil) <= longMaxExponent && l.MantExp(nil) >= longMinExponent && !l.IsInf() {
		if exact, ok := new(big.Rat).SetString(number); ok && !hex && l.Sign() != 0 {
			l.SetRat(exact) // Parse can round twice.
		}
		return true
	}
	if l.SetPrec(longMantissaBits).SetInt64(0); !tiny {
		l.SetInf(false)
	}
	return false
}

func cutSign(text string) (unsigned string, negative bool) {
	text = strings.TrimLeft(text, Spaces)
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// floatLength measures the unsigned decimal or hexadecimal number that starts text.
func floatLength(text string) (length int, hex bool) {
	if hasPrefixFold(text, "0x") {
		if length := mantissaAndExponent(text[2:], 16, 'p'); length > 0 {
			return 2 + length, true
		}
	}
	return DecimalLength(text), false
}

// DecimalLength measures the unsigned number, such as 1.5e3, that starts text.
func DecimalLength(text string) int { return mantissaAndExponent(text, 10, 'e') }

func mantissaAndExponent(text string, base int, exponentMark byte) int {
	end := DigitsLength(text, base)
	digits := end
	if end < len(text) && text[end] == '.' {
		digits += DigitsLength(text[end+1:], base)
		end = digits + 1
	}
	if digits == 0 {
		return 0
	}
	if end+1 < len(text) && text[end]|0x20 == exponentMark {
		start := end + 1
		if text[start] == '+' || text[start] == '-' {
			start++
		}
		if length := DigitsLength(text[start:], 10); length > 0 {
			return start + length
		}
	}
	return end
}

// DigitsLength counts the digits of a base, at most 16, that start text.
func DigitsLength(text string, base int) int {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			if digit = text[i] | 0x20 - 'a'; digit > 5 {
				return i
			}
			digit += 10
		}
		if int(digit) >= base {
			return i
		}
	}
	return len(text)
}

// ScanInt is strtoimax with base 0, or strtoumax if unsigned. Out of range, it gives the nearest limit.
func ScanInt(text string, unsigned bool) (value int64, rest string, inRange bool) {
	digits, negative := cutSign(text)
	base := 10
	if hasPrefixFold(digits, "0x") && DigitsLength(digits[2:], 16) > 0 {
		base, digits = 16, digits[2:]
	} else if strings.HasPrefix(digits, "0") {
		base = 8
	}
	length := DigitsLength(digits, base)
	if length == 0 {
		return 0, text, true
	}
	size, err := strconv.ParseUint(digits[:length], base, 64)
	switch rest = digits[length:]; {
	case unsigned && err != nil:
		return -1, rest, false
	case !unsigned && negative && size > -math.MinInt64:
		return math.MinInt64, rest, false
	case !unsigned && !negative && size > math.MaxInt64:
		return math.MaxInt64, rest, false
	case negative:
		size = -size
	}
	return int64(size), rest, true
}
