package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/internal/base/regex"
)

// set is a bracket expression.
type set struct {
	negated bool
	ranges  [][2]rune
	classes []string
}

// parseSet parses the bracket expression that text starts with and returns its
// size, or 0 if the bracket is never closed.
func parseSet(text string) (*set, int) {
	s, rest := &set{}, text[1:]
	if rest != "" && (rest[0] == '!' || rest[0] == '^') {
		s.negated, rest = true, rest[1:]
	}
	for first := true; rest != ""; first = false {
		if rest[0] == ']' && !first {
			return s, len(text) - len(rest) + 1
		}
		if inner, isClass := strings.CutPrefix(rest, "[:"); isClass {
			if name, after, closed := strings.Cut(inner, ":]"); closed {
				s.classes, rest = append(s.classes, name), after
				continue
			}
		}
		var low rune
		low, rest = cutMember(rest)
		high := low
		if len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
			high, rest = cutMember(rest[1:])
		}
		s.ranges = append(s.ranges, [2]rune{low, high})
	}
	return nil, 0
}

func cutMember(text string) (rune, string) {
	if len(text) > 2 && text[0] == '[' && (text[1] == '=' || text[1] == '.') { // [=a=] and [.a.] are just a
		r, size := utf8.DecodeRuneInString(text[2:])
		if rest, closed := strings.CutPrefix(text[2+size:], text[1:2]+"]"); closed {
			return r, rest
		}
	}
	if text[0] == '\\' && len(text) > 1 {
		text = text[1:]
	}
	r, size := utf8.DecodeRuneInString(text)
	return r, text[size:]
}

func (s *set) admits(r rune, ignoreCase bool) bool {
	found := s.inRange(r) || ignoreCase && (s.inRange(unicode.ToLower(r)) || s.inRange(unicode.ToUpper(r)))
	for _, class := range s.classes {
		found = found || inClass(class, r)
	}
	return found != s.negated
}

func (s *set) inRange(r rune) bool {
	for _, span := range s.ranges {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

// inClass adds bash's own two classes to those of POSIX.
func inClass(class string, r rune) bool {
	switch class {
	case "word":
		return r == '_' || regex.InClass("alnum", r)
	case "ascii":
		return 0 <= r && r < utf8.RuneSelf
	}
	return r >= 0 && regex.InClass(class, r)
}
