// Package glob matches names against shell patterns as fnmatch(3) does with no
// flags: * and ? match slashes and leading dots too.
package glob

import (
	"strings"
	"unicode/utf8"

	"lx/internal/pattern"
)

// Compile returns a test of whether the whole of a name matches text, in any case if fold is set.
// The commonest patterns, a literal with stars at its ends, need no matcher.
func Compile(text string, fold bool) func(name string) bool {
	literal := strings.Trim(text, "*")
	switch openStart, openEnd := strings.HasPrefix(text, "*"), strings.HasSuffix(text, "*"); {
	case (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1:
		return func(string) bool { return false } // The last backslash escapes nothing. Bash would take it as itself.
	case strings.ContainsAny(literal, `*?[\`):
		if fold && utf8.ValidString(text) {
			text = strings.ToLower(text) // [A-z] is then the letters alone.
		}
		return pattern.Compile(text, pattern.Options{IgnoreCase: fold}).Match
	case fold:
		match := Compile(strings.ToLower(text), false)
		return func(name string) bool { return match(strings.ToLower(name)) }
	case openStart && openEnd:
		return func(name string) bool { return strings.Contains(name, literal) }
	case openStart:
		return func(name string) bool { return strings.HasSuffix(name, literal) }
	case openEnd:
		return func(name string) bool { return strings.HasPrefix(name, literal) }
	}
	return func(name string) bool { return name == literal }
}

// Match reports whether the whole of name matches text.
func Match(text, name string) bool { return Compile(text, false)(name) }

// MatchFold is Match without regard to case.
func MatchFold(text, name string) bool { return Compile(text, true)(name) }

// MatchTail is Match for name, or for what follows any slash in it.
func MatchTail(text, name string) bool {
	match := Compile(text, false)
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if match(name) {
			return true
		}
	}
	return false
}
