package jq

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	recordSeparator = 0x1e
	// spillSize is how much text an encoder makes between calls of spill.
	spillSize = 32 << 10
)

// style is how values are printed. The zero value is compact.
type style struct {
	indent               string
	sorted, ascii, color bool
}

type encoder struct {
	style
	text []byte
	// spill, if set, is handed the text as it grows and returns what to go on
	// from. A value whose parts are shared can print far larger than it is.
	spill     func([]byte) []byte
	nextSpill int
}

func toFloat(value any) (float64, bool) {
	switch n := value.(type) {
	case int:
		return float64(n), true
	case float64:
		return n, true
	case *big.Int:
		f, _ := n.Float64()
		return f, true
	}
	return 0, false
}

// appendNumber writes the fewest digits that read back as f, where jq 1.6 puts the point.
func appendNumber(text []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(text, "null"...)
	}
	f = max(min(f, math.MaxFloat64), -math.MaxFloat64)
	if size := math.Abs(f); size == 0 || 1e-4 <= size && size < 1e16 {
		return strconv.AppendFloat(text, f, 'f', -1, 64)
	}
	scientific := strconv.FormatFloat(f, 'e', -1, 64)
	mantissa, exponent, _ := strings.Cut(scientific, "e")
	digits := len(strings.Replace(strings.TrimPrefix(mantissa, "-"), ".", "", 1))
	if power, _ := strconv.Atoi(exponent); power > 0 && power < digits+15 {
		return strconv.AppendFloat(text, f, 'f', -1, 64)
	}
	return append(text, scientific...)
}

func (e *encoder) paint(color string) {
	if e.color {
		e.text = append(append(append(e.text, "\x1b["...), color...), 'm')
	}
}

func (e *encoder) value(value any, depth int) {
	if len(e.text) > e.nextSpill && e.spill != nil {
		e.text = e.spill(e.text)
		e.nextSpill = len(e.text) + spillSize
	}
	if depth > maxDepth {
		e.text = append(e.text, "<stripped: exceeds max depth>"...)
		return
	}
	switch v := value.(type) {
	case nil:
		e.paint("1;30")
		e.text = append(e.text, "null"...)
	case bool:
		e.paint("0;39")
		e.text = strconv.AppendBool(e.text, v)
	case string:
		e.paint("0;32")
		e.string(v)
	case []any:
		e.container("[]", len(v), depth, func(i int) { e.value(v[i], depth+1) })
	case object:
		keys := keysOf(v)
		if e.sorted {
			keys = sortedKeys(v)
		}
		e.container("{}", len(keys), depth, func(i int) { e.member(keys[i].(string), v, depth) })
	default:
		e.paint("0;39")
		if n, ok := v.(int); ok && -exactInts < n && n < exactInts {
			e.text = strconv.AppendInt(e.text, int64(n), 10)
		} else {
			f, _ := toFloat(v)
			e.text = appendNumber(e.text, f)
		}
	}
	e.paint("0")
}

const punctuationColor = "1;39"

func (e *encoder) container(brackets string, count, depth int, item func(int)) {
	e.paint(punctuationColor)
	e.text = append(e.text, brackets[0])
	for i := range count {
		if i > 0 {
			e.text = append(e.text, ',')
		}
		e.newLine(depth + 1)
		item(i)
		e.paint(punctuationColor)
	}
	if count > 0 {
		e.newLine(depth)
		e.paint(punctuationColor)
	}
	e.text = append(e.text, brackets[1])
}

func (e *encoder) member(key string, o object, depth int) {
	e.paint("0")
	e.paint("34;1")
	e.string(key)
	e.paint("0")
	e.paint(punctuationColor)
	if e.text = append(e.text, ':'); e.indent != "" {
		e.text = append(e.text, ' ')
	}
	e.paint("0")
	e.value(o[key], depth+1)
}

func (e *encoder) newLine(depth int) {
	if e.indent != "" {
		e.text = append(e.text, '\n')
		for range depth {
			e.text = append(e.text, e.indent...)
		}
	}
}

func (e *encoder) string(s string) {
	e.text = append(e.text, '"')
	plain := 0
	for i := 0; i < len(s); i++ {
		if b := s[i]; b >= ' ' && b != '"' && b != '\\' && b != 0x7f && (b < utf8.RuneSelf || !e.ascii) {
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		e.text, plain = append(e.text, s[plain:i]...), i+size
		if short := strings.IndexRune("\"\\\b\f\n\r\t", r); short >= 0 {
			e.text = append(e.text, '\\', `"\bfnrt`[short])
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			e.text = fmt.Appendf(e.text, `\u%04x`, unit)
		}
		i += size - 1
	}
	e.text = append(append(e.text, s[plain:]...), '"')
}
