package basic

import (
	"strconv"
	"strings"

	"lx/commands/internal/cformat"
)

// dialect is where a backslash escape stands. Bash reads each place a little differently.
type dialect uint8

const (
	inEcho dialect = iota
	inFormat
	// inArgument is the argument of printf's %b, or of GNU's echo.
	inArgument
)

// unescaper expands backslash escapes.
type unescaper struct {
	dialect dialect
	// warn, unless nil, hears of an escape with no digits.
	warn func(format string, args ...any)
}

// appendAll expands text, and says whether \c ended all output.
func (u unescaper) appendAll(dst []byte, text string) (expanded []byte, stopped bool) {
	for {
		before, after, found := strings.Cut(text, `\`)
		dst = append(dst, before...)
		if stopped = u.dialect != inFormat && strings.HasPrefix(after, "c"); stopped || !found {
			return dst, stopped
		}
		dst, text = u.appendOne(dst, after)
	}
}

// appendOne expands the escape whose backslash came just before text.
func (u unescaper) appendOne(dst []byte, text string) (expanded []byte, rest string) {
	if text == "" {
		return append(dst, '\\'), ""
	}
	letter := text[0]
	if i := strings.IndexByte(`abeEfnrtv\`, letter); i >= 0 {
		return append(dst, "\a\b\x1b\x1b\f\n\r\t\v\\"[i]), text[1:]
	}
	switch {
	case u.dialect == inFormat && strings.IndexByte(`'"?`, letter) >= 0:
		return append(dst, letter), text[1:]
	case letter == '0' && u.dialect != inFormat:
		code, rest := cutDigits(text, 8, 4)
		return append(dst, byte(code)), rest
	case '0' <= letter && letter <= '7' && u.dialect != inEcho:
		code, rest := cutDigits(text, 8, 3)
		return append(dst, byte(code)), rest
	case letter == 'x' || letter == 'u' || letter == 'U':
		return u.appendHex(dst, text)
	}
	return append(dst, '\\'), text
}

func (u unescaper) appendHex(dst []byte, text string) (expanded []byte, rest string) {
	letter := text[0]
	code, rest := cutDigits(text[1:], 16, 2<<strings.IndexByte("xuU", letter))
	kind := "unicode"
	if letter == 'x' {
		kind = "hex"
	}
	switch {
	case len(rest) == len(text)-1:
		if u.warn != nil {
			u.warn(`missing %s digit for \%c`, kind, letter)
		}
		return append(dst, '\\'), text
	case letter == 'x':
		return append(dst, byte(code)), rest
	}
	return appendCodePoint(dst, code), rest
}

func cutDigits(text string, base, most int) (value uint64, rest string) {
	length := cformat.DigitsLength(text[:min(most, len(text))], base)
	value, _ = strconv.ParseUint(text[:length], base, 32)
	return value, text[length:]
}

// appendCodePoint is UTF-8 as first defined, with surrogates and up to 31 bits, which bash still writes.
func appendCodePoint(dst []byte, code uint64) []byte {
	if code < 0x80 {
		return append(dst, byte(code))
	}
	for trailing := 1; trailing <= 5; trailing++ {
		if code >= 1<<(6+5*trailing) {
			continue
		}
		dst = append(dst, ^byte(0x7f>>trailing)|byte(code>>(6*trailing)))
		for i := trailing - 1; i >= 0; i-- {
			dst = append(dst, 0x80|byte(code>>(6*i))&0x3f)
		}
		break
	}
	return dst
}
