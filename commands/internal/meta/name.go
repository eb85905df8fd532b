package meta

import (
	"strconv"
	"strings"
	"unicode"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/internal/base/quoting"
	"lx/internal/base/screen"
)

// Split cuts a path as dirname and basename do, with no cleaning.
func Split(name string) (dir, base string) {
	trimmed := strings.TrimRight(name, "/")
	if trimmed == "" && name != "" {
		return "/", "/"
	}
	slash := strings.LastIndexByte(trimmed, '/')
	if slash < 0 {
		return ".", trimmed
	}
	if dir = strings.TrimRight(trimmed[:slash], "/"); dir == "" {
		dir = "/"
	}
	return dir, trimmed[slash+1:]
}

// Base is the last part of a path, as basename prints it.
func Base(name string) string {
	_, base := Split(name)
	return base
}

// Masked writes ? for each character of name that could drive a terminal.
func Masked(name string) string { return quoting.Respell(name, "", func(string) string { return "?" }) }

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
