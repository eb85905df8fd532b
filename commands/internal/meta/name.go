package meta

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/internal/screen"
)

// Respell rewrites each control character and invalid byte of name, and each of the extra characters.
func Respell(name, extra string, rewrite func(char string) string) string {
	var text strings.Builder
	copied := 0
	for i := 0; i < len(name); {
		char, size := rune(name[i]), 1
		if char >= utf8.RuneSelf {
			char, size = utf8.DecodeRuneInString(name[i:])
		}
		if unicode.IsControl(char) || char == utf8.RuneError && size == 1 || extra != "" && strings.ContainsRune(extra, char) {
			text.WriteString(name[copied:i] + rewrite(name[i:i+size]))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return name
	}
	return text.String() + name[copied:]
}

// Masked writes ? for each character of name that could drive a terminal.
func Masked(name string) string { return Respell(name, "", func(string) string { return "?" }) }

// Shown is name as it may go to standard output: masked, if that is a terminal.
func Shown(c *command.Call, name string) string {
	if c.Terminal.Attached {
		return Masked(name)
	}
	return name
}

// Width is the columns that text takes up on a terminal.
func Width(text string) (width int) {
	for _, char := range text {
		if !unicode.IsControl(char) {
			width += screen.RuneWidth(char)
		}
	}
	return width
}

// Octal writes each byte as a backslash and three octal digits.
func Octal(char string) (escaped string) {
	for _, b := range []byte(char) {
		escaped += fmt.Sprintf(`\%03o`, b)
	}
	return escaped
}

// Escaped writes name as C would, with a backslash before each of the extra characters too.
func Escaped(name, extra string) string {
	return Respell(name, `\`+extra, func(char string) string {
		switch b := char[0]; {
		case '\a' <= b && b <= '\r':
			return `\` + string("abtnvfr"[b-'\a'])
		case ' ' <= b && b <= '~':
			return `\` + char
		}
		return Octal(char)
	})
}

// CutEscape reads the C escape whose backslash came just before text: a letter, a backslash or octal digits.
func CutEscape(text string) (char byte, rest string, ok bool) {
	if digits := cformat.DigitsLength(text[:min(3, len(text))], 8); digits > 0 {
		code, _ := strconv.ParseUint(text[:digits], 8, 16)
		return byte(code), text[digits:], true
	}
	if i := strings.Index(`abtnvfr\`, text[:min(1, len(text))]); i >= 0 && text != "" {
		return "\a\b\t\n\v\f\r\\"[i], text[1:], true
	}
	return 0, text, false
}

// Confirm asks a question on standard error, and reads yes or no from standard input.
func Confirm(c *command.Call, question string) bool {
	c.Out.Flush()
	fmt.Fprint(c.Stderr, question)
	in, err := c.Open("-")
	if err != nil {
		return false
	}
	answer := in.Line('\n')
	return len(answer) > 0 && (answer[0] == 'y' || answer[0] == 'Y')
}
