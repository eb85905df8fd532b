package word

import (
	"strings"

	"lx/shell/internal/vars"
)

func (e *Expander) expandLiteral(out []piece, text string, c context, first, last bool) []piece {
	if c.isQuoted() {
		return append(out, piece{unescapeQuoted(text, c), quoted})
	}
	kind := written
	if c == operand {
		kind = computed
	}
	for tildeMayFollow := first; text != ""; {
		if tildeMayFollow {
			out, text = e.expandTilde(out, text, last)
		}
		stop := strings.IndexByte(text, '\\')
		if c == assignment {
			stop = strings.IndexAny(text, `\:`)
		}
		if stop < 0 || stop == len(text)-1 {
			return append(out, piece{text, kind})
		}
		tildeMayFollow = text[stop] == ':'
		if tildeMayFollow {
			out, text = append(out, piece{text[:stop+1], kind}), text[stop+1:]
		} else {
			out, text = append(out, piece{text[:stop], kind}, piece{text[stop+1 : stop+2], quoted}), text[stop+2:]
		}
	}
	return out
}

func unescapeQuoted(text string, c context) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	escapable := "\\$`" + [...]string{doubleQuoted: `"`, document: "", quotedOperand: `"}`}[c]
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(escapable, text[i+1]) >= 0 {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// expandTilde expands ~, ~+, ~- and ~user for the one user that there is.
func (e *Expander) expandTilde(out []piece, text string, endsWord bool) ([]piece, string) {
	if !strings.HasPrefix(text, "~") {
		return out, text
	}
	end := strings.IndexAny(text, "/:")
	if end < 0 && endsWord {
		end = len(text)
	}
	if end < 0 {
		return out, text
	}
	var directory *vars.Variable
	switch text[1:end] {
	case "", "user":
		directory = e.Lookup("HOME")
	case "+":
		directory = e.Lookup("PWD")
	case "-":
		directory = e.Lookup("OLDPWD")
	}
	if !directory.IsSet() {
		return out, text
	}
	return append(out, piece{directory.String(), quoted}), text[end:]
}
