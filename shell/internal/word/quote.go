package word

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/shell/internal/vars"
)

// Quote quotes text as ${x@Q} does.
func Quote(text string) string {
	if needsEscapes(text) {
		return escapeQuote(text)
	}
	return SingleQuote(text)
}

// SingleQuote puts text in single quotes, whatever it holds.
func SingleQuote(text string) string {
	if text == "'" {
		return `\'`
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// QuoteIfNeeded quotes text as set -x does.
func QuoteIfNeeded(text string) string {
	switch {
	case text == "" || hasSyntax(text):
		return SingleQuote(text)
	case needsEscapes(text):
		return escapeQuote(text)
	}
	return text
}

func hasSyntax(text string) bool {
	return strings.ContainsAny(text, " \t\n'\"\\|&;()<>!{}*[?]^$`") ||
		strings.HasPrefix(text, "~") || strings.HasPrefix(text, "#")
}

func needsEscapes(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
}

// escapeQuote spells text as $'...'.
func escapeQuote(text string) string {
	const special, letters = "\a\b\x1b\f\n\r\t\v\\'", `abEfnrtv\'`
	var quoted strings.Builder
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		switch known := strings.IndexByte(special, text[0]); {
		case known >= 0:
			quoted.WriteString(`\` + letters[known:known+1])
		case needsEscapes(text[:size]):
			for _, b := range []byte(text[:size]) {
				fmt.Fprintf(&quoted, `\%03o`, b)
			}
		default:
			quoted.WriteString(text[:size])
		}
		text = text[size:]
	}
	return "$'" + quoted.String() + "'"
}

func doubleQuote(text string) string {
	if needsEscapes(text) {
		return escapeQuote(text)
	}
	for _, special := range []string{`\`, `"`, "$", "`"} {
		text = strings.ReplaceAll(text, special, `\`+special)
	}
	return `"` + text + `"`
}

// Declaration returns the command that declare -p prints for a variable.
func Declaration(name string, v *vars.Variable) string {
	flags := v.Flags()
	if flags == "" {
		flags = "-"
	}
	switch declaration := "declare -" + flags + " " + name; {
	case !v.IsSet():
		return declaration
	case v.Kind() == vars.Scalar:
		return declaration + "=" + doubleQuote(v.String())
	default:
		return declaration + "=" + arrayLiteral(v)
	}
}

// Assignment returns the line that set prints for a variable.
func Assignment(name string, v *vars.Variable) string {
	switch text := v.String(); {
	case v.Kind() != vars.Scalar:
		return name + "=" + arrayLiteral(v)
	case needsEscapes(text) || hasSyntax(text):
		return name + "=" + Quote(text)
	default:
		return name + "=" + text
	}
}

func arrayLiteral(v *vars.Variable) string {
	elements, values := v.Keys(), v.Values()
	for i, key := range elements {
		if hasSyntax(key) || needsEscapes(key) || key == "@" {
			key = doubleQuote(key)
		}
		elements[i] = "[" + key + "]=" + doubleQuote(values[i])
	}
	if v.Kind() == vars.Associative && len(elements) > 0 {
		elements = append(elements, "")
	}
	return "(" + strings.Join(elements, " ") + ")"
}
