package awk

import (
	"math"
	"strconv"
	"strings"

	"lx/commands/internal/cformat"
)

type kind uint8

const (
	// kindUntyped has never been given a value, and may yet become an array.
	kindUntyped kind = iota
	// kindUnassigned is a scalar that is both "" and 0.
	kindUnassigned
	kindNumber
	kindString
	// kindInput came from outside, and compares as a number if it looks like one.
	kindInput
	kindRegex
	// kindAbsent is a gap in an array.
	kindAbsent
)

// value is a scalar. Only a number has number set, and a number has no text.
type value struct {
	text   string
	number float64
	kind   kind
}

func number(n float64) value { return value{kind: kindNumber, number: n} }
func text(s string) value    { return value{kind: kindString, text: s} }
func input(s string) value   { return value{kind: kindInput, text: s} }

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (v value) toNumber() float64 {
	if v.kind == kindNumber {
		return v.number
	}
	return textToNumber(v.text)
}

func textToNumber(s string) float64 {
	n, _ := scanNumber(s)
	return n
}

// numeric gives v as a number if it compares as one.
func (v value) numeric() (float64, bool) {
	if v.kind == kindInput {
		return scanNumber(v.text)
	}
	return v.number, v.kind <= kindNumber
}

func (v value) isTrue() bool {
	if n, ok := v.numeric(); ok {
		return n != 0
	}
	return v.text != ""
}

// scanNumber reads the number that starts s, and says whether only blanks surround it.
func scanNumber(s string) (n float64, whole bool) {
	// Up to 15 digits, one division gives the correctly rounded result.
	if len(s) > 15 {
		return scanAnyNumber(s)
	}
	digits, divisor, i := 0, 1, 0
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		digits = digits*10 + int(s[i]-'0')
	}
	switch {
	case i == 0:
		return scanAnyNumber(s)
	case i == len(s):
		return float64(digits), true
	case s[i] == '.':
		for i++; i < len(s) && s[i]-'0' <= 9; i++ {
			digits, divisor = digits*10+int(s[i]-'0'), divisor*10
		}
	}
	if i < len(s) && (s[i] <= ' ' || s[i]|0x20 == 'e') {
		return scanAnyNumber(s)
	}
	return float64(digits) / float64(divisor), i == len(s)
}

func scanAnyNumber(s string) (n float64, whole bool) {
	if s == "" || s[0] > '9' {
		return 0, false
	}
	s = strings.Trim(s, cformat.Spaces)
	sign := 0
	if s != "" && (s[0] == '+' || s[0] == '-') {
		sign = 1
	}
	if length := cformat.DecimalLength(s[sign:]); length > 0 {
		n, _ = strconv.ParseFloat(s[:sign+length], 64)
		return n, sign+length == len(s)
	}
	switch {
	case sign == 0:
		return 0, false
	case strings.EqualFold(s[1:], "inf"):
		n = math.Inf(1)
	case strings.EqualFold(s[1:], "nan"):
		n = math.NaN()
	default:
		return 0, false
	}
	if s[0] == '-' {
		n = -n
	}
	return n, true
}

// toInt truncates n, to a range in which sums do not overflow.
func toInt(n float64) int {
	const limit = 1 << 53
	if n > -limit && n < limit {
		return int(n)
	}
	if n > 0 {
		return limit
	}
	return -limit
}

// nonFinite spells infinity and NaN as gawk does, and is empty for other numbers.
func nonFinite(n float64) string {
	sign := "+"
	if math.Signbit(n) {
		sign = "-"
	}
	switch {
	case math.IsNaN(n):
		return sign + "nan"
	case math.IsInf(n, 0):
		return sign + "inf"
	}
	return ""
}

// appendNumber writes an integer as one, and any other number in format.
func (m *machine) appendNumber(dst []byte, n float64, format *cell) []byte {
	switch whole := toInt(n); {
	case float64(whole) == n:
		return strconv.AppendInt(dst, int64(whole), 10)
	case nonFinite(n) != "":
		return append(dst, nonFinite(n)...)
	case n == math.Trunc(n):
		return strconv.AppendFloat(dst, n, 'f', 0, 64)
	case format.text == defaultNumberFormat:
		return (&cformat.Spec{Verb: 'g', Precision: 6}).AppendFloat(dst, n)
	}
	// A %s in the format must not come back here.
	saved := m.convfmt.value
	defer func() { m.convfmt.value = saved }()
	layout := m.layoutOf(format.text)
	m.convfmt.value = text(defaultNumberFormat)
	return m.appendFormatted(dst, layout, []value{number(n)})
}

func (m *machine) toText(v value) string {
	if v.kind != kindNumber {
		return v.text
	}
	return m.numberToText(v.number)
}

func (m *machine) numberToText(n float64) string {
	if whole := toInt(n); float64(whole) == n {
		return strconv.Itoa(whole)
	}
	return string(m.appendNumber(nil, n, m.convfmt))
}

// order is the outcome of a comparison, as a bit so that an operator is a set of them.
type order uint8

const (
	less order = 1 << iota
	equal
	greater
	unordered
)

func orderOf(a, b float64) order {
	switch {
	case a < b:
		return less
	case a > b:
		return greater
	case a == b:
		return equal
	}
	return unordered
}

func (m *machine) compare(a, b value) order {
	if a.kind != kindString && b.kind != kindString {
		if x, ok := a.numeric(); ok {
			if y, ok := b.numeric(); ok {
				return orderOf(x, y)
			}
		}
	}
	return less << (1 + m.compareTexts(m.toText(a), m.toText(b)))
}

func (m *machine) compareTexts(a, b string) int {
	if m.ignoreCase {
		a, b = m.lower(a), m.lower(b)
	}
	return strings.Compare(a, b)
}
