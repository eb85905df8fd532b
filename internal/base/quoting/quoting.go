// Package quoting writes text in the escapes of C and the quotes of the shell.
// Each tool has its own rule for when to quote; how to spell it is here.
package quoting

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable reports whether text is valid UTF-8 with no control character.
func Printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// Respell rewrites each control character and invalid byte of text, and each of the extra characters.
func Respell(text, extra string, rewrite func(char string) string) string {
	var respelled strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		char, size := rune(text[i]), 1
		if char >= utf8.RuneSelf {
			char, size = utf8.DecodeRuneInString(text[i:])
		}
		if unicode.IsControl(char) || char == utf8.RuneError && size == 1 || extra != "" && strings.ContainsRune(extra, char) {
			respelled.WriteString(text[copied:i] + rewrite(text[i:i+size]))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return respelled.String() + text[copied:]
}

// Octal writes each byte as a backslash and three octal digits.
func Octal(char string) (escaped string) {
	for _, b := range []byte(char) {
		escaped += fmt.Sprintf(`\%03o`, b)
	}
	return escaped
}

// Escape writes one character as a C escape: a letter if it has one, itself
// after a backslash if it is printable ASCII, and otherwise octal.
func Escape(char string) string {
	switch b := char[0]; {
	case '\a' <= b && b <= '\r':
		return `\` + string("abtnvfr"[b-'\a'])
	case ' ' <= b && b <= '~':
		return `\` + char
	}
	return Octal(char)
}

// C escapes what is not printable in text, each backslash, and each of the extra characters.
func C(text, extra string) string { return Respell(text, `\`+extra, Escape) }

// Single puts text in the shell's single quotes, whatever it holds.
func Single(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Dollar spells text as bash's $'...'.
func Dollar(text string) string {
	return "$'" + Respell(text, `\'`, func(char string) string {
		if char == "\x1b" {
			return `\E`
		}
		return Escape(char)
	}) + "'"
}
