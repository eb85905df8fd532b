package jq

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

const (
	maxDepth = 10000
	// exactInts is where doubles stop holding every integer.
	exactInts = 1 << 53
)

// decoder reads a stream of JSON values, keeping the order of keys, with jq's leniency and messages.
type decoder struct {
	// more returns further whole lines, or nothing at the end. No token spans lines but a string.
	more func() []byte
	text []byte
	pos  int
	// lines counts the newlines passed, and column the bytes after the last, before text.
	lines, column int
	// keys shares the strings of keys that recur.
	keys map[string]any
}

type syntaxError string

func (e syntaxError) Error() string { return string(e) }

func decodeAll(text []byte) ([]any, error) {
	d, values := decoder{text: text, more: func() []byte { return nil }}, []any{}
	for {
		value, err := d.next()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

func decodeOne(text string) (any, error) {
	values, err := decodeAll([]byte(text))
	switch {
	case err != nil:
		return nil, err
	case len(values) == 0:
		return nil, syntaxError("Expected JSON value")
	case len(values) > 1:
		return nil, syntaxError("Unexpected extra JSON values")
	}
	return values[0], nil
}

// position is the number of newlines read, and of bytes since the last.
func (d *decoder) position() (lines, column int) {
	read := d.text[:d.pos]
	if last := bytes.LastIndexByte(read, '\n'); last >= 0 {
		return d.lines + bytes.Count(read, []byte{'\n'}), len(read) - last - 1
	}
	return d.lines, d.column + len(read)
}

// fail reports a fault at the byte that comes next.
func (d *decoder) fail(message string) error {
	if d.pos == len(d.text) {
		message += " at EOF"
	} else {
		d.pos++
	}
	lines, column := d.position()
	return syntaxError(fmt.Sprintf("%s at line %d, column %d", message, lines+1, column))
}

// peek returns the next byte that is not space, or false at the end.
func (d *decoder) peek() (byte, bool) {
	for {
		for ; d.pos < len(d.text); d.pos++ {
			if b := d.text[d.pos]; b != ' ' && b != '\n' && b != '\t' && b != '\r' && b != recordSeparator {
				return b, true
			}
		}
		d.lines, d.column = d.position()
		if d.text, d.pos = d.more(), 0; len(d.text) == 0 {
			return 0, false
		}
	}
}

func (d *decoder) accept(want byte) bool {
	b, ok := d.peek()
	if ok = ok && b == want; ok {
		d.pos++
	}
	return ok
}

// next returns the next value, or io.EOF.
func (d *decoder) next() (any, error) {
	const byteOrderMark = "\uFEFF"
	if _, ok := d.peek(); ok && d.pos == 0 && bytes.HasPrefix(d.text, []byte(byteOrderMark)) {
		d.pos = len(byteOrderMark)
	}
	if _, ok := d.peek(); !ok {
		return nil, io.EOF
	}
	return d.value(0)
}

func (d *decoder) unexpected(message string) error {
	if _, ok := d.peek(); !ok {
		message = "Unfinished JSON term"
	}
	return d.fail(message)
}

func (d *decoder) value(depth int) (any, error) {
	switch b, ok := d.peek(); {
	case !ok, b == ']', b == '}':
		return nil, d.unexpected("Unmatched '" + string(rune(b)) + "'")
	case b == ',', b == ':':
		return nil, d.fail("Expected value before '" + string(rune(b)) + "'")
	case depth > maxDepth:
		return nil, d.fail("Exceeds depth limit for parsing")
	case b == '[':
		return d.array(depth + 1)
	case b == '{':
		return d.object(depth + 1)
	case b == '"':
		return d.string(false)
	}
	return d.literal()
}

func (d *decoder) array(depth int) (any, error) {
	items := []any{}
	for d.pos++; !d.accept(']'); {
		if len(items) > 0 && !d.accept(',') {
			return nil, d.unexpected("Expected separator between values")
		}
		if next, _ := d.peek(); next == ']' {
			return nil, d.fail("Expected another array element")
		}
		item, err := d.value(depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (d *decoder) object(depth int) (any, error) {
	b := builder{values: object{}, keys: make([]any, 0, 6)}
	for d.pos++; !d.accept('}'); {
		if len(b.keys) > 0 && !d.accept(',') {
			return nil, d.unexpected("Expected separator between values")
		}
		if first, _ := d.peek(); first == '}' {
			return nil, d.fail("Expected another key-value pair")
		} else if first != '"' {
			return nil, d.unexpected("Object keys must be strings")
		}
		key, err := d.string(true)
		if err != nil {
			return nil, err
		}
		if !d.accept(':') {
			return nil, d.unexpected("Objects must consist of key:value pairs")
		}
		if b.values[key.(string)], err = d.value(depth); err != nil {
			return nil, err
		}
		if len(b.values) > len(b.keys) {
			b.keys = append(b.keys, key)
		}
	}
	if len(b.keys) == 0 {
		return b.values, nil
	}
	return b.object(), nil
}

func (d *decoder) string(isKey bool) (any, error) {
	start, escaped := d.pos, false
	for d.pos++; d.pos < len(d.text) && d.text[d.pos] != '"'; d.pos++ {
		if d.text[d.pos] < ' ' {
			return nil, d.fail("Invalid string: control characters from U+0000 through U+001F must be escaped")
		}
		if d.text[d.pos] == '\\' && d.pos+1 < len(d.text) {
			d.pos, escaped = d.pos+1, true
		}
	}
	if d.pos == len(d.text) {
		return nil, d.fail("Unfinished string")
	}
	if escaped {
		var text string
		if json.Unmarshal(d.text[start:d.pos+1], &text) != nil {
			return nil, d.fail("Invalid escape")
		}
		d.pos++
		return text, nil
	}
	raw := d.text[start+1 : d.pos]
	if d.pos++; isKey {
		return d.shared(raw), nil
	}
	return validText(string(raw)), nil
}

func (d *decoder) shared(raw []byte) any {
	const most = 1024
	key, known := d.keys[string(raw)]
	if known {
		return key
	}
	if d.keys == nil {
		d.keys = map[string]any{}
	}
	if key = validText(string(raw)); len(d.keys) < most {
		d.keys[key.(string)] = key
	}
	return key
}

func (d *decoder) literal() (any, error) {
	start := d.pos
	for d.pos < len(d.text) && strings.IndexByte(",}] \n\t\r:[{\"\x1e", d.text[d.pos]) < 0 {
		d.pos++
	}
	switch word := d.text[start:d.pos]; {
	case string(word) == "null":
		return nil, nil
	case string(word) == "true", string(word) == "false":
		return word[0] == 't', nil
	case string(word) != "nan" && (word[0] == 't' || word[0] == 'f' || word[0] == 'n'):
		return nil, d.fail("Invalid literal")
	default:
		f, err := strconv.ParseFloat(string(word), 64)
		if errors.Is(err, strconv.ErrSyntax) || bytes.ContainsAny(word, "xX_") {
			return nil, d.fail("Invalid numeric literal")
		}
		return number(f), nil
	}
}

// number is a double as gojq likes it: an int where that loses nothing.
func number(f float64) any {
	if f == math.Trunc(f) && math.Abs(f) < exactInts && (f != 0 || !math.Signbit(f)) {
		return int(f)
	}
	return f
}
