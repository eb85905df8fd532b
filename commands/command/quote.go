package command

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote writes a name in quotes that a shell reads back, as GNU's messages do.
func Quote(name string) string {
	if strings.Contains(name, "'") && !strings.ContainsAny(name, "\"$`\\!#&()*;<=>?[^{|}~") && printable(name) {
		return `"` + name + `"`
	}
	var quoted strings.Builder
	quoted.WriteByte('\'')
	escaping := false
	for len(name) > 0 {
		_, size := utf8.DecodeRuneInString(name)
		char := name[:size]
		name = name[size:]
		switch plain := printable(char); {
		case char == "'":
			quoted.WriteString(`'\''`)
		case plain && escaping:
			quoted.WriteString("''" + char)
		case plain:
			quoted.WriteString(char)
		case escaping:
			quoted.WriteString(escapeBytes(char))
		default:
			quoted.WriteString("'$'" + escapeBytes(char))
		}
		escaping = !printable(char)
	}
	return quoted.String() + "'"
}

// QuoteIfNeeded is Quote, but leaves a name that a shell would read as it is.
func QuoteIfNeeded(name string) string {
	if name == "" || name[0] == '#' || name[0] == '~' || strings.ContainsAny(name, " !\"$&'()*;<=>?[\\^`|") || !printable(name) {
		return Quote(name)
	}
	return name
}

func printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

func escapeBytes(s string) (escaped string) {
	for _, b := range []byte(s) {
		if '\a' <= b && b <= '\r' {
			escaped += `\` + string("abtnvfr"[b-'\a'])
		} else {
			escaped += fmt.Sprintf(`\%03o`, b)
		}
	}
	return escaped
}

// quotable is a name that %q prints through Quote, and any other verb through QuoteIfNeeded.
type quotable string

func (name quotable) Format(state fmt.State, verb rune) {
	if verb == 'q' {
		fmt.Fprint(state, Quote(string(name)))
	} else {
		fmt.Fprint(state, QuoteIfNeeded(string(name)))
	}
}
