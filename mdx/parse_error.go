package mdx

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error says what, and where in a text, cannot be stored.
type Error struct {
	Line, Column int // from 1; Column counts characters, and is 0 for a whole block
	Message      string
}

func (e *Error) Error() string {
	if e.Column == 0 {
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// fail notes an error at the place in a line where near stands.
func (p *parser) fail(line int, near, message string) {
	if !p.lenient && p.scan == nil && (p.err == nil || line < p.err.Line) {
		p.err, p.errNear = &Error{Line: line, Message: message}, near
	}
}

// locatedError gives the error its column.
func (p *parser) locatedError() *Error {
	var line string
	for n, rest := 0, p.src; n < p.err.Line; n++ {
		line, rest = cutLine(rest)
	}
	before, atEnd := strings.CutSuffix(line, p.errNear)
	if !atEnd || p.errNear == "" {
		before = line[:max(strings.Index(line, p.errNear), 0)]
	}
	p.err.Column = 1 + utf8.RuneCountInString(before)
	return p.err
}

func (p *parser) failEncoding() {
	for i, r := range p.src {
		if r == utf8.RuneError && !strings.HasPrefix(p.src[i:], "\uFFFD") {
			p.fail(1+strings.Count(p.src[:i], "\n"), "\uFFFD", "the text is not UTF-8")
			return
		}
	}
}
