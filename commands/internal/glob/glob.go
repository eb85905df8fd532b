// Package glob matches names against shell patterns as fnmatch(3) does with no
// flags: * and ? match slashes and leading dots too.
package glob

import (
	"strings"
	"unicode/utf8"

	"lx/internal/regex"
)

// Match reports whether the whole of name matches pattern.
func Match(pattern, name string) bool {
	// Only the last * ever needs another try, so the time is at most quadratic.
	var afterStar, retryAt string
	starred := false
	for name != "" {
		if strings.HasPrefix(pattern, "*") {
			if pattern = pattern[1:]; pattern == "" {
				return true
			}
			afterStar, retryAt, starred = pattern, name, true
			continue
		}
		char, rest := cut(name)
		if remaining, ok := matchOne(pattern, char); ok {
			pattern, name = remaining, rest
		} else if starred {
			_, retryAt = cut(retryAt)
			pattern, name = afterStar, retryAt
		} else {
			return false
		}
	}
	return strings.TrimLeft(pattern, "*") == ""
}

// MatchFold is Match without regard to case.
func MatchFold(pattern, name string) bool {
	return Match(strings.ToLower(pattern), strings.ToLower(name))
}

// MatchTail is Match for name, or for what follows any slash in it.
func MatchTail(pattern, name string) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if Match(pattern, name) {
			return true
		}
	}
	return false
}

func cut(s string) (rune, string) {
	if s[0] < utf8.RuneSelf {
		return rune(s[0]), s[1:]
	}
	char, size := utf8.DecodeRuneInString(s)
	return char, s[size:]
}

// matchOne matches one character against the first element of pattern.
func matchOne(pattern string, char rune) (rest string, ok bool) {
	if pattern == "" {
		return "", false
	}
	first, rest := cut(pattern)
	switch first {
	case '?':
		return rest, true
	case '[':
		if after, matched, closed := matchBracket(rest, char); closed {
			return after, matched
		}
	case '\\':
		if rest == "" {
			return "", false
		}
		first, rest = cut(rest)
	}
	return rest, first == char
}

func matchBracket(set string, char rune) (rest string, matched, closed bool) {
	negated := set != "" && (set[0] == '!' || set[0] == '^')
	if negated {
		set = set[1:]
	}
	for first := true; set != ""; first = false {
		if set[0] == ']' && !first {
			return set[1:], matched != negated, true
		}
		if class, ok := strings.CutPrefix(set, "[:"); ok {
			if name, after, ok := strings.Cut(class, ":]"); ok {
				matched, set = matched || regex.InClass(name, char), after
				continue
			}
		}
		var low, high rune
		low, set = cutEscaped(set)
		if high = low; len(set) > 1 && set[0] == '-' && set[1] != ']' {
			high, set = cutEscaped(set[1:])
		}
		matched = matched || low <= char && char <= high
	}
	return "", false, false
}

func cutEscaped(s string) (rune, string) {
	if len(s) > 1 && s[0] == '\\' {
		s = s[1:]
	}
	return cut(s)
}
