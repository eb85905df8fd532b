package word

import (
	"strings"

	"lx/internal/base/quoting"
	"lx/shell/internal/vars"
)

// Quote quotes text as ${x@Q} does.
func Quote(text string) string {
	if !quoting.Printable(text) {
		return quoting.Dollar(text)
	}
	return SingleQuote(text)
}

// SingleQuote puts text in single quotes as bash does, which only escapes a lone quote.
func SingleQuote(text string) string {
	if text == "'" {
		return `\'`
	}
	return quoting.Single(text)
}

// QuoteIfNeeded quotes text as set -x does.
func QuoteIfNeeded(text string) string {
	switch {
	case text == "" || hasSyntax(text):
		return SingleQuote(text)
	case !quoting.Printable(text):
		return quoting.Dollar(text)
	}
	return text
}

// hasSyntax reports whether set -x quotes a word. The test finds the same set by asking bash about each character.
func hasSyntax(text string) bool {
	for i := range len(text) {
		switch char := text[i]; {
		case strings.IndexByte("\t\n !\"$&'()*;<>?[\\]^`{|}", char) >= 0,
			char == '#' && i == 0,
			char == '~' && (i == 0 || text[i-1] == '=' || text[i-1] == ':'):
			return true
		}
	}
	return false
}

func doubleQuote(text string) string {
	if !quoting.Printable(text) {
		return quoting.Dollar(text)
	}
	return `"` + EscapeForDoubleQuotes(text) + `"`
}

// EscapeForDoubleQuotes returns what stands for text between double quotes.
func EscapeForDoubleQuotes(text string) string {
	for _, special := range []string{`\`, `"`, "$", "`"} {
		text = strings.ReplaceAll(text, special, `\`+special)
	}
	return text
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
	case !quoting.Printable(text) || hasSyntax(text):
		return name + "=" + Quote(text)
	default:
		return name + "=" + text
	}
}

func arrayLiteral(v *vars.Variable) string {
	elements, values := v.Keys(), v.Values()
	for i, key := range elements {
		if hasSyntax(key) || !quoting.Printable(key) || key == "@" {
			key = doubleQuote(key)
		}
		elements[i] = "[" + key + "]=" + doubleQuote(values[i])
	}
	if v.Kind() == vars.Associative && len(elements) > 0 {
		elements = append(elements, "")
	}
	return "(" + strings.Join(elements, " ") + ")"
}
