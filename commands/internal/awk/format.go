package awk

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/commands/internal/cformat"
)

// layout is a parsed format of printf.
type layout []piece

// piece is literal text and then, unless the spec has no verb, a conversion.
type piece struct {
	literal string
	spec    cformat.Spec
	// position is the N of %N$s, or 0.
	position int
}

func (m *machine) layoutOf(format string) layout {
	parsed, ok := m.layouts[format]
	if !ok {
		if len(m.layouts) >= maxCached {
			clear(m.layouts)
		}
		format = strings.Clone(format)
		parsed = parseLayout(format)
		m.layouts[format] = parsed
	}
	return parsed
}

func parseLayout(format string) (parsed layout) {
	for format != "" {
		literal, after, found := strings.Cut(format, "%")
		next, rest := piece{literal: literal}, after
		if digits := cformat.DigitsLength(rest, 10); digits > 0 && strings.HasPrefix(rest[digits:], "$") {
			next.position, _ = strconv.Atoi(rest[:digits])
			rest = rest[digits+1:]
		}
		next.spec, rest = cformat.Parse(rest)
		switch rest = strings.TrimLeft(rest, "hjlLtz"); {
		case !found:
		case rest != "" && strings.IndexByte("aAcdeEfFgGiosuxX", rest[0]) >= 0:
			next.spec.Verb, rest = rest[0], rest[1:]
		case strings.HasPrefix(rest, "%"):
			next.literal, rest = literal+"%", rest[1:]
		default: // What is no conversion stands as it is.
			next.literal = format[:len(format)-len(rest)]
		}
		parsed, format = append(parsed, next), rest
	}
	return parsed
}

func (m *machine) appendFormatted(dst []byte, format layout, args []value) []byte {
	used := 0
	next := func() value {
		if used++; used > len(args) {
			m.fatalf("not enough arguments to satisfy format string")
		}
		return args[used-1]
	}
	for i := range format {
		piece := &format[i]
		if dst = append(dst, piece.literal...); piece.spec.Verb == 0 {
			continue
		}
		spec := piece.spec
		if spec.StarWidth {
			spec.SetWidth(int64(toInt(next().toNumber())))
		}
		if spec.StarPrecision {
			spec.SetPrecision(int64(toInt(next().toNumber())))
		}
		if piece.position > 0 {
			used = piece.position - 1
		}
		arg := next()
		if size := spec.Size() + len(arg.text); size > cap(dst)-len(dst) {
			m.charge(len(dst) + size)
		}
		dst = m.appendConverted(dst, &spec, arg)
	}
	return dst
}

func (m *machine) appendConverted(dst []byte, spec *cformat.Spec, arg value) []byte {
	switch spec.Verb {
	case 's':
		s := m.toText(arg)
		if spec.Precision >= 0 {
			s = m.substring(s, 0, spec.Precision)
		}
		if spec.Width == 0 {
			return append(dst, s...)
		}
		return spec.AppendPadded(dst, s, m.countCharacters(s))
	case 'c':
		return spec.AppendPadded(dst, m.character(arg), 1)
	}
	n := arg.toNumber()
	if name := nonFinite(n); name != "" {
		if spec.Verb < 'a' {
			name = strings.ToUpper(name)
		}
		return append(dst, name...)
	}
	switch spec.Verb {
	case 'd', 'i':
		if math.Abs(n) < math.MaxInt64 {
			return spec.AppendInt(dst, int64(n))
		}
		return spec.AppendDigits(dst, n < 0, strconv.AppendFloat(nil, math.Abs(n), 'f', 0, 64))
	case 'o', 'u', 'x', 'X':
		if n >= 0 && n < math.MaxUint64 {
			return spec.AppendInt(dst, int64(uint64(n)))
		}
		if n < 0 && n >= math.MinInt64 {
			return spec.AppendInt(dst, int64(n))
		}
		spec.Verb = 'g'
	}
	return spec.AppendFloat(dst, n)
}

func (m *machine) character(arg value) string {
	n, isNumber := arg.numeric()
	switch code := toInt(n); {
	case !isNumber && arg.text == "":
		return "\x00"
	case !isNumber:
		return m.substring(arg.text, 0, 1)
	case m.texts.bytes || code != int(rune(code)) || !utf8.ValidRune(rune(code)):
		return string([]byte{byte(code)})
	default:
		return string(rune(code))
	}
}

func (m *machine) appendValue(dst []byte, v value, numberFormat *cell) []byte {
	if v.kind == kindNumber {
		return m.appendNumber(dst, v.number, numberFormat)
	}
	return m.grow(dst, v.text)
}
