package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"lx/commands/internal/cformat"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	// tokenSymbol is an operator, a keyword or a newline.
	tokenSymbol
	tokenNumber
	tokenString
	tokenRegex
	tokenName
	// tokenCall is a name with a parenthesis right after it.
	tokenCall
	tokenBuiltin
)

type token struct {
	kind         tokenKind
	text         string
	offset, line int
}

// endsOperand reports whether a slash after t divides.
func (t token) endsOperand() bool {
	if t.kind == tokenSymbol {
		return t.text == ")" || t.text == "]" || t.text == "++" || t.text == "--"
	}
	return t.kind != tokenEnd
}

// Error is a fault in a program's text.
type Error struct {
	Message string
	Line    int
	// Source is the line at fault, and Column the byte in it.
	Source string
	Column int
}

func (e *Error) Error() string { return e.Message }

type lexer struct {
	source    string
	pos, line int
	token     token
	warn      func(message string)
}

// fail ends the parse at the current token.
func (l *lexer) fail(format string, args ...any) {
	start := strings.LastIndexByte(l.source[:l.token.offset], '\n') + 1
	text, _, _ := strings.Cut(l.source[start:], "\n")
	panic(&Error{fmt.Sprintf(format, args...), l.token.line, text, l.token.offset - start})
}

func (l *lexer) skipBlanks() {
	for l.pos < len(l.source) {
		switch rest := l.source[l.pos:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.pos++
		case strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
			l.pos += strings.IndexByte(rest, '\n') + 1
			l.line++
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			l.pos += len(comment)
		default:
			return
		}
	}
}

// advance moves to the next token, and returns the one that it leaves.
func (l *lexer) advance() (previous token) {
	previous = l.token
	l.skipBlanks()
	l.token = token{offset: l.pos, line: l.line}
	rest := l.source[l.pos:]
	length := 0
	switch {
	case rest == "":
	case rest[0] == '"':
		length = l.quoted(rest)
	case rest[0] == '/' && !previous.endsOperand():
		length = l.regex(rest)
	case cformat.DecimalLength(rest) > 0:
		if length = cformat.DecimalLength(rest); hexLength(rest) > 0 {
			length = hexLength(rest)
		}
		l.token.kind, l.token.text = tokenNumber, rest[:length]
	case nameLength(rest) > 0:
		length = nameLength(rest)
		l.token.kind, l.token.text = classify(rest[:length], rest[length:]), rest[:length]
	default:
		length = symbolLength(rest)
		l.token.kind, l.token.text = tokenSymbol, strings.Replace(rest[:length], "**", "^", 1)
	}
	l.pos += length
	l.line += strings.Count(rest[:length], "\n")
	return previous
}

func symbolLength(text string) int {
	for symbol := range strings.FieldsSeq("**= ** += -= *= /= %= ^= == != <= >= !~ && || ++ -- >> |&") {
		if symbol[0] == text[0] && strings.HasPrefix(text, symbol) {
			return len(symbol)
		}
	}
	return 1
}

func hexLength(text string) int {
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' && cformat.DigitsLength(text[2:], 16) > 0 {
		return 2 + cformat.DigitsLength(text[2:], 16)
	}
	return 0
}

// NumberPrefix reads the number that starts text as a program would: 0x1f is hexadecimal, and 017 octal.
func NumberPrefix(text string) (value float64) {
	digits, base := text[:cformat.DecimalLength(text)], 8
	if length := hexLength(text); length > 0 {
		digits, base = text[2:length], 16
	} else if !strings.HasPrefix(digits, "0") || cformat.DigitsLength(digits, 8) < len(digits) {
		value, _ = strconv.ParseFloat(digits, 64)
		return value
	}
	for i := range digits {
		digit, _ := strconv.ParseUint(digits[i:i+1], base, 8)
		value = value*float64(base) + float64(digit)
	}
	return value
}

func nameLength(text string) int {
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '_', 'a' <= b|0x20 && b|0x20 <= 'z', i > 0 && '0' <= b && b <= '9':
		case text[:i] == "inplace" && strings.HasPrefix(text[i:], "::"):
			i++
		default:
			return i
		}
	}
	return len(text)
}

// IsVariable reports whether name can name a variable.
func IsVariable(name string) bool {
	return name != "" && nameLength(name) == len(name) && classify(name, "") == tokenName
}

func classify(word, after string) tokenKind {
	switch word {
	case "BEGIN", "END", "BEGINFILE", "ENDFILE", "function", "func", "if", "else", "while", "for", "do", "break", "continue",
		"next", "nextfile", "exit", "return", "delete", "in", "getline", "print", "printf", "switch", "case", "default":
		return tokenSymbol
	}
	if _, _, isBuiltin := arity(word); isBuiltin {
		return tokenBuiltin
	}
	if strings.HasPrefix(after, "(") {
		return tokenCall
	}
	return tokenName
}

func (l *lexer) quoted(text string) (length int) {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			l.token.kind, l.token.text = tokenString, Unescape(text[1:i], l.warn)
			return i + 1
		}
	}
	l.fail("unterminated string")
	return 0
}

func (l *lexer) regex(text string) (length int) {
	// bracket is where the items of the open bracket expression start, or 0.
	bracket := 0
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case b == '[' && bracket == 0:
			if bracket = i + 1; strings.HasPrefix(text[bracket:], "^") {
				bracket++
			}
		case b == '[' && strings.HasPrefix(text[i+1:], ":"):
			i += max(strings.Index(text[i:], ":]")+1, 0)
		case b == ']' && i > bracket:
			bracket = 0
		case b == '/' && bracket == 0:
			l.token.kind, l.token.text = tokenRegex, strings.ReplaceAll(text[1:i], "\\\n", "")
			return i + 1
		}
	}
	l.fail("unterminated regexp")
	return 0
}

// Unescape expands the escapes of a string constant, or of a value on the command line.
func Unescape(text string, warn func(message string)) string {
	var plain strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if plain.WriteString(before); after == "" {
			return plain.String()
		}
		digits, base := after[:min(3, len(after))], 8
		if after[0] == 'x' {
			digits, base = digits[1:], 16
		}
		digits, text = digits[:cformat.DigitsLength(digits, base)], after[1:]
		switch i := strings.IndexByte(`abfnrtv\"`, after[0]); {
		case i >= 0:
			plain.WriteByte("\a\b\f\n\r\t\v\\\""[i])
		case digits != "":
			code, _ := strconv.ParseUint(digits, base, 16)
			plain.WriteByte(byte(code))
			text = strings.TrimPrefix(after, "x")[len(digits):]
		case after[0] != '\n':
			warn(fmt.Sprintf("escape sequence `\\%.1s' treated as plain `%.1s'", after, after))
			plain.WriteByte(after[0])
		}
	}
}
