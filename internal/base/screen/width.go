// Package screen prepares text for a terminal: it measures and wraps it, and
// keeps it from driving the terminal. It opens nothing.
package screen

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// IsPrint is the C library's iswprint.
func IsPrint(r rune) bool {
	if r < utf8.RuneSelf {
		return ' ' <= r && r <= '~'
	}
	return 0x4e00 <= r && r <= 0x9fff || unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co)
}

// RuneWidth is the columns that a printable character takes, as the C library's wcwidth has it.
func RuneWidth(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case 0x4e00 <= r && r <= 0x9fff:
		return 2
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf), 0x1160 <= r && r <= 0x11ff:
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// cells yields each character of text with its width, and each style sequence with none.
func cells(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text != "" {
			r, size := utf8.DecodeRuneInString(text)
			columns := RuneWidth(r)
			if length, _ := styleLength(text); length > 0 {
				size, columns = length, 0
			}
			if !yield(text[:size], columns) {
				return
			}
			text = text[size:]
		}
	}
}

// Width is the columns that a line takes. Styles take none.
func Width(line string) (total int) {
	for _, columns := range cells(line) {
		total += columns
	}
	return total
}

// Unstyled is text without its colours.
func Unstyled(text string) string {
	var plain strings.Builder
	for cell := range cells(text) {
		if cell[0] != escape {
			plain.WriteString(cell)
		}
	}
	return plain.String()
}

// Paint gives text a style, such as "1;34" for bold blue.
func Paint(style, text string) string {
	if style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + Reset
}
