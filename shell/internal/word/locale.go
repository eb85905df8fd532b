package word

import (
	"unicode/utf8"

	"lx/internal/base/pattern"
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

// bookmark is a place in a string, so that a loop over its characters need not count from the start.
type bookmark struct {
	text              string
	character, offset int
	count             int // of characters, or 0 if not yet known
}

// bookmark returns that of text. Two are kept, since a loop may compare two strings.
func (e *Expander) bookmark(text string) *bookmark {
	const long = 64
	marks := &e.bookmarks
	if len(text) < long {
		return &bookmark{text: text}
	}
	if marks[0].text != text {
		marks[0], marks[1] = marks[1], marks[0]
		if marks[0].text != text {
			marks[0] = bookmark{text: text}
		}
	}
	return &marks[0]
}

func (e *Expander) characterCount(text string) int {
	if e.CountsBytes() {
		return len(text)
	}
	mark := e.bookmark(text)
	if mark.count == 0 {
		mark.count = utf8.RuneCountInString(text)
	}
	return mark.count
}

// characterOffset returns where character n starts. Out of range, it returns the end of text.
func (e *Expander) characterOffset(text string, n int) (offset int, inRange bool) {
	if n < 0 || n > len(text) {
		return len(text), false
	} else if e.CountsBytes() {
		return n, true
	}
	mark := e.bookmark(text)
	if n < mark.character/2 {
		mark.character, mark.offset = 0, 0
	}
	for mark.character > n {
		_, size := utf8.DecodeLastRuneInString(text[:mark.offset])
		mark.character, mark.offset = mark.character-1, mark.offset-size
	}
	for mark.character < n && mark.offset < len(text) {
		_, size := utf8.DecodeRuneInString(text[mark.offset:])
		mark.character, mark.offset = mark.character+1, mark.offset+size
	}
	return mark.offset, mark.character == n
}
