package grep

import (
	"strconv"
	"strings"
)

// when is the answer to a question such as whether to print file names.
type when uint8

const (
	auto when = iota
	always
	never
)

// or returns the answer, or fallback for auto.
func (w when) or(fallback bool) bool { return w == always || w == auto && fallback }

// color is the escape sequences around a piece of output. The zero color adds nothing.
type color struct{ on, off string }

func (c *color) paint(out []byte, text string) []byte {
	if c.on == "" {
		return append(out, text...)
	}
	return append(append(append(out, c.on...), text...), c.off...)
}

func (c *color) paintBytes(out, text []byte) []byte {
	if c.on == "" || len(text) == 0 {
		return append(out, text...)
	}
	return append(append(append(out, c.on...), text...), c.off...)
}

// paintNumber pads n on the left to width.
func (c *color) paintNumber(out []byte, n, width int) []byte {
	if c.on == "" && width == 0 {
		return strconv.AppendInt(out, int64(n), 10)
	}
	digits := strconv.Itoa(n)
	return c.paint(out, strings.Repeat(" ", max(width-len(digits), 0))+digits)
}
