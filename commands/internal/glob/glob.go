// Package glob matches names against shell patterns as fnmatch(3) does with no
// flags: * and ? match slashes and leading dots too.
package glob

import (
	"slices"
	"strings"
	"unicode/utf8"

	"lx/internal/base/pattern"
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

// Set holds patterns that are compiled once for all the names of a walk.
type Set []func(name string) bool

// NewSet compiles each of texts.
func NewSet(texts []string, fold bool) Set {
	set := make(Set, len(texts))
	for i, text := range texts {
		set[i] = Compile(text, fold)
	}
	return set
}

// Match reports whether any pattern matches the whole of name.
func (s Set) Match(name string) bool {
	return slices.ContainsFunc(s, func(match func(string) bool) bool { return match(name) })
}

// MatchTail is Match for name, or for what follows any slash in it.
func (s Set) MatchTail(name string) bool {
	for more := len(s) > 0; more; _, name, more = strings.Cut(name, "/") {
		if s.Match(name) {
			return true
		}
	}
	return false
}
