package word

import (
	"unicode/utf8"

	"lx/internal/pattern"
)

// CountsBytes reports whether the script has chosen the C locale, in which each byte is a character.
func (e *Expander) CountsBytes() bool {
	for _, name := range [...]string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if locale := e.Vars.Get(name).String(); locale != "" {
			return locale == "C" || locale == "POSIX"
		}
	}
	return false
}

func (e *Expander) compile(source string, extended, ignoreCase bool) *pattern.Pattern {
	return pattern.Compile(source, pattern.Options{Extended: extended, IgnoreCase: ignoreCase, Bytes: e.CountsBytes()})
}

func (e *Expander) characterCount(text string) int {
	if e.CountsBytes() {
		return len(text)
	}
	return utf8.RuneCountInString(text)
}

// characterOffset returns where character n starts, counting from the end if n
// is negative. Out of range, it returns the end of text.
func (e *Expander) characterOffset(text string, n int) (offset int, inRange bool) {
	if n < 0 {
		if n += e.characterCount(text); n < 0 {
			return len(text), false
		}
	}
	if e.CountsBytes() {
		return min(n, len(text)), n <= len(text)
	}
	for offset := range text {
		if n--; n < 0 {
			return offset, true
		}
	}
	return len(text), n == 0
}
