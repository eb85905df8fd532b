package word

import (
	"cmp"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/internal/base/pattern"
)

// Pattern expands a word to the source of a pattern.
func (e *Expander) Pattern(w *syntax.Word) (string, error) { return e.escaped(w, bare, pattern.Quote) }

// Regex expands the right side of =~. What is quoted matches itself, and
// within brackets needs no backslash for that.
func (e *Expander) Regex(w *syntax.Word) (string, error) {
	pieces, err := e.expand(nil, w.Parts, bare)
	source := ""
	for _, p := range pieces {
		if p.kind == quoted && !endsInBrackets(source) {
			p.text = regexp.QuoteMeta(p.text)
		}
		source += p.text
	}
	return source, err
}

func endsInBrackets(regex string) bool {
	members := -1 // where those of the open bracket expression start
	for i := 0; i < len(regex); i++ {
		switch rest := regex[i:]; {
		case members < 0 && rest[0] == '\\':
			i++
		case members < 0 && rest[0] == '[':
			members = len(regex) - len(strings.TrimPrefix(rest[1:], "^"))
		case strings.HasPrefix(rest, "[:"):
			i += strings.Index(rest, ":]") + 1
		case rest[0] == ']' && i > members:
			members = -1
		}
	}
	return members >= 0
}

// Matches reports whether text matches a pattern of case or [[.
func (e *Expander) Matches(text, source string) bool {
	return e.compile(source, true, e.Options.NoCaseMatch).Match(text)
}

// expandGroup expands the inside of @(...), which the parser leaves as text.
func (e *Expander) expandGroup(out []piece, group *syntax.ExtGlob) ([]piece, error) {
	inner := wordOf(group.Pattern)
	if strings.ContainsAny(group.Pattern.Value, "$`'\"") {
		inner = cmp.Or(parseOperand(group.Pattern.Value), inner)
	}
	source, err := e.Pattern(inner)
	return append(out, piece{group.Op.String() + source + ")", written}), err
}

// parseOperand parses text as one word in which blanks and bars are ordinary
// characters. It returns nil if the quotes of text do not balance.
func parseOperand(text string) *syntax.Word {
	holder, err := syntax.NewParser().Document(strings.NewReader("${x##" + text + "}"))
	if err != nil || len(holder.Parts) != 1 {
		return nil
	}
	return holder.Parts[0].(*syntax.ParamExp).Exp.Word
}
