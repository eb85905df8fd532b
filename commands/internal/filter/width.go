package filter

import "unicode"

// IsPrintRune is the C library's iswprint.
func IsPrintRune(r rune) bool {
	return 0x4e00 <= r && r <= 0x9fff || unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co)
}
