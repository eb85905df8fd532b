package filter

import (
	"unicode"

	"golang.org/x/text/width"
)

func isHan(r rune) bool { return 0x4e00 <= r && r <= 0x9fff }

// IsPrintRune is the C library's iswprint.
func IsPrintRune(r rune) bool {
	return isHan(r) || unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co)
}

// RuneWidth is the columns that a printable character takes, as the C library's wcwidth has it.
func RuneWidth(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case isHan(r):
		return 2
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf), 0x1160 <= r && r <= 0x11ff:
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
