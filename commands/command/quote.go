package command

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"lx/internal/base/quoting"
)

// Quote writes a name in quotes that a shell reads back, as GNU's messages do.
func Quote(name string) string {
	if strings.Contains(name, "'") && !strings.ContainsAny(name, "\"$`\\!#&()*;<=>?[^{|}~") && quoting.Printable(name) {
		return `"` + name + `"`
	}
	var quoted strings.Builder
	quoted.WriteByte('\'')
	escaping := false
	for len(name) > 0 {
		_, size := utf8.DecodeRuneInString(name)
		char := name[:size]
		name = name[size:]
		switch plain := quoting.Printable(char); {
		case char == "'":
			quoted.WriteString(`'\''`)
		case plain && escaping:
			quoted.WriteString("''" + char)
		case plain:
			quoted.WriteString(char)
		case escaping:
			quoted.WriteString(quoting.Escape(char))
		default:
			quoted.WriteString("'$'" + quoting.Escape(char))
		}
		escaping = !quoting.Printable(char)
	}
	return quoted.String() + "'"
}

// QuoteIfNeeded is Quote, but leaves a name that a shell would read as it is.
func QuoteIfNeeded(name string) string {
	if name == "" || name[0] == '#' || name[0] == '~' || strings.ContainsAny(name, " !\"$&'()*;<=>?[\\^`|") || !quoting.Printable(name) {
		return Quote(name)
	}
	return name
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
