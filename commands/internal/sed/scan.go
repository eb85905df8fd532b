package sed

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/commands/internal/filter"
)

const (
	end    = -1
	blanks = " \t"
	spaces = " \t\n\r\v\f"
)

// scanner reads one piece of a script. Its first error stands, and ends the text.
type scanner struct {
	// file is empty for an expression, which is known by its number.
	file       string
	expression int
	text       string
	pos        int
	err        error
}

func (s *scanner) failure(message string) error {
	if s.file != "" {
		return fmt.Errorf("file %s line %d: %s", s.file, 1+strings.Count(s.text[:s.pos], "\n"), message)
	}
	return fmt.Errorf("-e expression #%d, char %d: %s", s.expression, s.pos, message)
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = s.failure(fmt.Sprintf(format, args...))
	}
	s.pos = len(s.text)
}

func (s *scanner) peek() int {
	if s.pos == len(s.text) {
		return end
	}
	return int(s.text[s.pos])
}

func (s *scanner) next() int {
	char := s.peek()
	if char != end {
		s.pos++
	}
	return char
}

func (s *scanner) accept(char byte) bool {
	if s.peek() != int(char) {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) skip(set string) {
	s.pos = len(s.text) - len(strings.TrimLeft(s.text[s.pos:], set))
}

// until consumes the text before the first of the given characters.
func (s *scanner) until(stops string) string {
	rest := s.text[s.pos:]
	if i := strings.IndexAny(rest, stops); i >= 0 {
		rest = rest[:i]
	}
	s.pos += len(rest)
	return rest
}

func (s *scanner) seesDigit() bool { return s.peek() != end && filter.IsDigit(byte(s.peek())) }

// number reads digits after any blanks. With none it is 0.
func (s *scanner) number() int {
	s.skip(blanks)
	start := s.pos
	s.skip("0123456789")
	n, _ := strconv.Atoi(s.text[start:s.pos]) // Too large a number saturates.
	return min(n, math.MaxInt/4)
}

// delimited reads up to a delimiter on the same line, and takes the backslash off each escaped one.
func (s *scanner) delimited(delimiter int, isRegex bool) (string, bool) {
	if delimiter >= utf8.RuneSelf {
		s.fail("delimiter character is not a single-byte character")
	}
	var text strings.Builder
	for s.peek() != end && s.peek() != '\n' {
		start := s.pos
		switch char := s.next(); {
		case char == delimiter:
			return text.String(), true
		case char == '[' && isRegex:
			s.skipBracket()
		case char == '\\':
			// In a replacement a bare & would stand for the match.
			if s.next() == delimiter && (isRegex || delimiter != '&') {
				start++
			}
		}
		text.WriteString(s.text[start:s.pos])
	}
	return "", false
}

// skipBracket passes the rest of a bracket expression, where a delimiter is an ordinary character.
func (s *scanner) skipBracket() {
	s.accept('^')
	s.accept(']')
	for s.peek() != end && s.peek() != '\n' && !s.accept(']') {
		if s.next() != '[' || !strings.ContainsRune(".:=", rune(s.peek())) {
			continue
		}
		closing := string(rune(s.next())) + "]"
		if i := strings.Index(s.text[s.pos:], closing); i >= 0 {
			s.pos += i + len(closing)
		} else {
			s.until("\n")
		}
	}
}

// cutEscape reads what follows a backslash, if that stands for one byte.
func cutEscape(text string) (b byte, rest string, ok bool) {
	if text == "" {
		return 0, text, false
	}
	if i := strings.IndexByte("afnrtv", text[0]); i >= 0 {
		return "\a\f\n\r\t\v"[i], text[1:], true
	}
	switch text[0] {
	case 'c':
		if len(text) > 1 {
			rest = text[2:]
			if text[1] == '\\' {
				rest = strings.TrimPrefix(rest, `\`)
			}
			return filter.Upper(text[1]) ^ 0x40, rest, true
		}
	case 'd':
		return cutCode(text, 10, 3)
	case 'o':
		return cutCode(text, 8, 3)
	case 'x':
		return cutCode(text, 16, 2)
	}
	return 0, text, false
}

func cutCode(text string, base, digits int) (b byte, rest string, ok bool) {
	for n := min(digits, len(text)-1); n > 0; n-- {
		if code, err := strconv.ParseUint(text[1:1+n], base, 16); err == nil {
			return byte(code), text[1+n:], true
		}
	}
	return 0, text, false
}

// resolvePunctuation replaces the escapes that stand for punctuation. As GNU's manual
// says, that comes before the pattern is read, so \x2e is a dot that matches any character.
func resolvePunctuation(pattern string) string {
	var resolved strings.Builder
	for {
		before, escape, found := strings.Cut(pattern, `\`)
		if !found || escape == "" {
			return resolved.String() + pattern
		}
		resolved.WriteString(before)
		if b, rest, ok := cutEscape(escape); ok && strings.IndexByte(`$()*+-.?[\]^{|}`, b) >= 0 {
			resolved.WriteByte(b)
			pattern = rest
		} else {
			resolved.WriteString(`\` + escape[:1])
			pattern = escape[1:]
		}
	}
}

// unescape resolves the escapes that stand for bytes, and drops other backslashes.
func unescape(text string) []byte {
	plain := make([]byte, 0, len(text))
	for text != "" {
		b, rest := text[0], text[1:]
		if b == '\\' && rest != "" {
			var ok bool
			if b, rest, ok = cutEscape(rest); !ok {
				b, rest = rest[0], rest[1:]
			}
		}
		plain, text = append(plain, b), rest
	}
	return plain
}
