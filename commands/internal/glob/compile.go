package glob

import "strings"

// Compile returns Match, or MatchFold, for one pattern that many names will meet.
// The commonest patterns, a literal with stars at its ends, need no matcher.
func Compile(pattern string, fold bool) func(name string) bool {
	if fold {
		match := Compile(strings.ToLower(pattern), false)
		return func(name string) bool { return match(strings.ToLower(name)) }
	}
	literal := strings.Trim(pattern, "*")
	switch openStart, openEnd := strings.HasPrefix(pattern, "*"), strings.HasSuffix(pattern, "*"); {
	case strings.ContainsAny(literal, `*?[\`):
		return func(name string) bool { return Match(pattern, name) }
	case openStart && openEnd:
		return func(name string) bool { return strings.Contains(name, literal) }
	case openStart:
		return func(name string) bool { return strings.HasSuffix(name, literal) }
	case openEnd:
		return func(name string) bool { return strings.HasPrefix(name, literal) }
	}
	return func(name string) bool { return name == literal }
}
