package filter

import (
	"encoding/binary"
	"unicode/utf8"
)

// IsBlank reports whether b parts fields when no separator is given.
func IsBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return b-'0' < 10 }

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return b|0x20-'a' < 26 }

// IsPrint reports whether b is printable ASCII.
func IsPrint(b byte) bool { return b-' ' < 0x7f-' ' }

// AppendVisible writes a byte as cat -v does, with ^ and M-.
func AppendVisible(dst []byte, b byte) []byte {
	if b >= 0x80 {
		dst, b = append(dst, 'M', '-'), b-0x80
	}
	if !IsPrint(b) {
		dst, b = append(dst, '^'), b^0x40
	}
	return append(dst, b)
}

// Upper is an ASCII letter in upper case, and any other byte as it is.
func Upper(b byte) byte {
	if b-'a' < 26 {
		return b - 0x20
	}
	return b
}

// ToUpper applies Upper to text in place, eight bytes at a time.
func ToUpper(text []byte) {
	const ones = 0x0101010101010101
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		low := word & (0x7f * ones)
		small := (low + (0x80-'a')*ones) &^ (low + (0x7f-'z')*ones) &^ word & (0x80 * ones)
		binary.LittleEndian.PutUint64(text, word^small>>2)
	}
	for i, b := range text {
		text[i] = Upper(b)
	}
}

// WholeRunes leaves out a last character that is cut short.
func WholeRunes[Text string | []byte](text Text) Text {
	for start := len(text) - 1; start >= max(len(text)-utf8.UTFMax+1, 0); start-- {
		if !utf8.FullRuneInString(string(text[start:])) {
			return text[:start]
		}
	}
	return text
}
