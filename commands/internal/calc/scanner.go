package calc

import (
	"slices"
	"strings"

	"lx/commands/command"
)

// scanner cuts bc's input into tokens. It reads no further than it must, so that each line is answered at once.
type scanner struct {
	in   *command.Input
	rest string
	line int
	// token has been scanned and not taken, if it is not empty.
	token string
	ended bool
}

const endOfInput = "end of input"

// more adds a line to rest, and reports whether there was one.
func (s *scanner) more() bool {
	line := string(s.in.Line('\n'))
	if line != "" {
		s.line++
		s.rest += line
	}
	return line != ""
}

// through is the length of rest up to the end of the first closer from an offset on.
func (s *scanner) through(closer string, from int) int {
	for {
		if i := strings.Index(s.rest[from:], closer); i >= 0 {
			return from + i + len(closer)
		}
		if from = len(s.rest); !s.more() {
			s.rest = ""
			panic(syntaxError("end of input in a string or comment"))
		}
	}
}

func (s *scanner) cut(length int) (text string) {
	text, s.rest = s.rest[:length], s.rest[length:]
	return text
}

func lengthWhile(text, set string) int { return len(text) - len(strings.TrimLeft(text, set)) }

func numberLength(text string) int {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	length := lengthWhile(text, digits)
	if strings.HasPrefix(text[length:], ".") {
		length += 1 + lengthWhile(text[length+1:], digits)
	}
	return length
}

func (s *scanner) peek() string {
	for s.token == "" {
		switch {
		case s.rest == "" && !s.more():
			s.token, s.ended = endOfInput, true
		case s.rest[0] == ' ' || s.rest[0] == '\t' || s.rest[0] == '\r':
			s.cut(1)
		case s.rest == "\\\n":
			s.rest = ""
		case s.rest[0] == '#':
			s.cut(len(strings.TrimSuffix(s.rest, "\n")))
		case strings.HasPrefix(s.rest, "/*"):
			s.cut(s.through("*/", 2))
		default:
			s.token = s.scan()
		}
	}
	return s.token
}

func (s *scanner) scan() string {
	switch {
	case s.rest[0] == '"':
		return s.cut(s.through(`"`, 1))
	case numberLength(s.rest) > 0:
		// A long number, as bc prints it, goes on after a backslash.
		digits := s.cut(numberLength(s.rest))
		for s.rest == "\\\n" && s.more() {
			s.rest = digits + s.rest[2:]
			digits = s.cut(numberLength(s.rest))
		}
		return digits
	case 'a' <= s.rest[0] && s.rest[0] <= 'z':
		return s.cut(lengthWhile(s.rest, "abcdefghijklmnopqrstuvwxyz0123456789_"))
	case len(s.rest) > 1 && (s.rest[1] == '=' && strings.Contains("+-*/%^=<>!", s.rest[:1]) || s.rest[1] == s.rest[0] && strings.Contains("+-&|", s.rest[:1])):
		return s.cut(2)
	case !strings.Contains("+-*/%^=<>!(){}[],;\n", s.rest[:1]):
		panic(syntaxError("illegal character: " + s.cut(1)))
	}
	return s.cut(1)
}

func (s *scanner) take() (token string) {
	token, s.token = s.peek(), ""
	return token
}

func (s *scanner) sees(tokens ...string) bool { return slices.Contains(tokens, s.peek()) }

func (s *scanner) accept(tokens ...string) bool {
	seen := s.sees(tokens...)
	if seen {
		s.take()
	}
	return seen
}

func (s *scanner) require(ok bool) {
	if !ok {
		panic(syntaxError("syntax error"))
	}
}

func (s *scanner) expect(token string) { s.require(s.accept(token)) }

func (s *scanner) skipLine() { s.token, s.rest = "", "" }
