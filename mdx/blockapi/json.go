package blockapi

import (
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/mdx"
)

// cursor reads JSON in one pass. encoding/json would need a pass for each level
// of a block to keep its unknown members, and a cold sync is bound by this.
// After an error the cursor stands at the end, so loops stop by themselves.
type cursor struct {
	src string
	pos int
	err error
	// spans is where a text is gathered, so that its own list has no room to spare.
	spans mdx.Text
}

func (c *cursor) fail() {
	if c.err == nil {
		c.err = fmt.Errorf("malformed blocks: unexpected JSON at byte %d", c.pos)
	}
	c.pos = len(c.src)
}

// finish returns the first error. Input that is left over is one.
func (c *cursor) finish() error {
	if c.peek(); c.pos < len(c.src) {
		c.fail()
	}
	return c.err
}

func (c *cursor) peek() byte {
	for ; c.pos < len(c.src); c.pos++ {
		if b := c.src[c.pos]; !isSpace(b) {
			return b
		}
	}
	return 0
}

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\t' || b == '\n' || b == '\r') }

func (c *cursor) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.pos++
	return true
}

// enter opens an object or array and reports whether it has items. Null has none.
func (c *cursor) enter(opening, closing byte) bool {
	if c.take(opening) {
		return !c.take(closing)
	}
	if c.raw() != "null" {
		c.fail()
	}
	return false
}

// more steps past an item and reports whether another follows.
func (c *cursor) more(closing byte) bool {
	if c.take(',') {
		return true
	}
	if !c.take(closing) {
		c.fail()
	}
	return false
}

// members yields each name of an object. The loop's body must read the value.
func (c *cursor) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for ok := c.enter('{', '}'); ok && yield(c.name()); ok = c.more('}') {
		}
	}
}

// items yields once for each item of an array. The loop's body must read it.
func (c *cursor) items() func(func() bool) {
	return func(yield func() bool) {
		for ok := c.enter('[', ']'); ok && yield(); ok = c.more(']') {
		}
	}
}

func (c *cursor) name() string {
	name := c.quoted()
	if !c.take(':') {
		c.fail()
	}
	return name
}

func (c *cursor) quoted() string {
	if !c.take('"') {
		c.fail()
		return ""
	}
	start, escaped := c.pos, false
	for i := start; i < len(c.src); i++ {
		switch c.src[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			c.pos = i + 1
			if !escaped {
				return c.src[start:i]
			}
			return c.unquote(c.src[start-1 : c.pos])
		}
	}
	c.fail()
	return ""
}

func (c *cursor) unquote(literal string) string {
	s, err := strconv.Unquote(literal) // fast, but knows no \/ or surrogate pair
	if err == nil {
		return s
	}
	var decoded string
	if json.Unmarshal([]byte(literal), &decoded) != nil {
		c.fail()
	}
	return decoded
}

// raw returns the next value as it is written.
func (c *cursor) raw() string {
	c.peek()
	start := c.pos
	for depth := 0; c.pos < len(c.src); {
		switch b := c.src[c.pos]; {
		case b == '"':
			c.quoted()
			continue
		case depth == 0 && (b == ',' || b == '}' || b == ']' || isSpace(b)):
			return c.checked(start)
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		}
		c.pos++
	}
	return c.checked(start)
}

func (c *cursor) checked(start int) string {
	value := c.src[start:c.pos]
	if value != "true" && value != "false" && value != "null" && !json.Valid([]byte(value)) {
		c.fail()
	}
	return value
}

// scalar reads a string, number or boolean as text, and null as nothing.
// It returns a copy, so that a block does not keep all of the JSON in memory.
func (c *cursor) scalar() string {
	if c.peek() == '"' {
		return strings.Clone(c.quoted())
	}
	if value := c.raw(); value != "null" {
		return strings.Clone(value)
	}
	return ""
}

func (c *cursor) number() float64 {
	n, err := strconv.ParseFloat(c.scalar(), 64)
	if err != nil || n-n != 0 { // NaN and infinities have no JSON form
		return 0
	}
	return n
}

// keep reads the value of an unknown member and adds the member to extra.
func (c *cursor) keep(extra *string, name string) {
	*extra += "," + string(appendQuoted(nil, name)) + ":" + c.raw()
}

// appendQuoted appends s as a JSON string.
func appendQuoted(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	dst = append(dst, '"')
	start := 0
	for i := range len(s) {
		b := s[i]
		if b >= ' ' && b != '"' && b != '\\' {
			continue
		}
		dst, start = append(dst, s[start:i]...), i+1
		switch {
		case b == '\n':
			dst = append(dst, `\n`...)
		case b < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, b)
		default:
			dst = append(dst, '\\', b)
		}
	}
	return append(append(dst, s[start:]...), '"')
}
