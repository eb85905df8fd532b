package word

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"lx/internal/base/pattern"
	"lx/shell/internal/vars"
)

// each replaces every value, leaving the variable's own list alone.
func (p *parameter) each(change func(string) string) {
	changed := make([]string, len(p.values))
	for i, value := range p.values {
		changed[i] = change(value)
	}
	p.values = changed
}

func (e *Expander) applyOperator(p *parameter, exp *syntax.Expansion) error {
	source, err := e.Pattern(exp.Word)
	if err != nil {
		return err
	}
	if exp.Op == syntax.OtherParamOps {
		return transform(p, source)
	}
	compiled := e.compile(source, e.Options.ExtGlob, false)
	switch exp.Op {
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		p.each(func(text string) string { return text[max(compiled.Prefix(text, exp.Op == syntax.RemLargePrefix), 0):] })
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		p.each(func(text string) string {
			if start := compiled.Suffix(text, exp.Op == syntax.RemLargeSuffix); start >= 0 {
				return text[:start]
			}
			return text
		})
	default:
		convert := unicode.ToLower
		if exp.Op == syntax.UpperFirst || exp.Op == syntax.UpperAll {
			convert = unicode.ToUpper
		}
		p.each(caseConverter(exp.Op == syntax.UpperAll || exp.Op == syntax.LowerAll, func(r rune) rune {
			if (source == "" || compiled.Match(string(r))) && (r < utf8.RuneSelf || !e.CountsBytes()) {
				return convert(r)
			}
			return r
		}))
	}
	return nil
}

// caseConverter converts the first character or all, keeping bytes that are not UTF-8.
func caseConverter(all bool, convert func(rune) rune) func(string) string {
	return func(text string) string {
		var converted strings.Builder
		for more := true; more && text != ""; more = all {
			r, size := utf8.DecodeRuneInString(text)
			if r == utf8.RuneError {
				converted.WriteString(text[:size])
			} else {
				converted.WriteRune(convert(r))
			}
			text = text[size:]
		}
		return converted.String() + text
	}
}

// transform applies ${x@operator}.
func transform(p *parameter, operator string) error {
	isArray := p.isList() && p.variable.Kind() != vars.Scalar && !isSpecialName(p.Name)
	switch {
	case operator == "k" && isArray:
		p.values = pairs(p.variable, func(text string) string { return text })
	case operator == "K" && isArray:
		p.values = []string{strings.Join(pairs(p.variable, doubleQuote), " ")}
		if p.variable.Kind() == vars.Associative {
			p.values[0] += " "
		}
	case operator == "A" && isArray:
		p.values = []string{Declaration(p.Name, p.variable)}
	case operator == "Q", operator == "K", operator == "k":
		p.each(Quote)
	case operator == "E":
		p.each(decodeEscapes)
	case operator == "U", operator == "u":
		p.each(caseConverter(operator == "U", unicode.ToUpper))
	case operator == "L":
		p.each(caseConverter(true, unicode.ToLower))
	case operator == "a" && p.isList():
		p.each(func(string) string { return p.variable.Flags() })
	case operator == "a":
		p.values = []string{p.variable.Flags()}
	case operator == "A" && p.variable.Flags() == "":
		p.each(func(text string) string { return p.Name + "=" + Quote(text) })
	case operator == "A" && !p.isList():
		p.each(func(text string) string { return "declare -" + p.variable.Flags() + " " + p.Name + "=" + Quote(text) })
	default:
		return &FatalError{fmt.Sprintf("${%s@%s}: this transformation is not supported", p, operator)}
	}
	return nil
}

func pairs(array *vars.Variable, quote func(string) string) (words []string) {
	values := array.Values()
	for i, key := range array.Keys() {
		words = append(words, key, quote(values[i]))
	}
	return words
}

// replacement is ${x/pattern/text}, ready to apply.
type replacement struct {
	pattern *pattern.Pattern
	anchor  byte // '#', '%' or 0
	all     bool
	around  []string // the text, cut at each & that stands for the match
	room    int
}

func (e *Expander) replace(p *parameter, repl *syntax.Replace) error {
	repl = withSlashPattern(repl)
	r := replacement{all: repl.All, room: e.MaxSize}
	source, err := e.escaped(repl.Orig, bare, func(text string) string {
		if text != "" && (text[0] == '#' || text[0] == '%') {
			return `\` + pattern.Quote(text)
		}
		return pattern.Quote(text)
	})
	if err != nil {
		return err
	}
	if !r.all && source != "" && (source[0] == '#' || source[0] == '%') {
		r.anchor, source = source[0], source[1:]
	}
	r.around, err = e.replacementText(repl.With)
	if err != nil || source == "" && r.anchor == 0 {
		return err
	}
	r.pattern = e.compile(source, e.Options.ExtGlob, e.Options.NoCaseMatch)
	p.each(r.apply)
	if r.room < 0 {
		return TooBigError{}
	}
	return nil
}

// withSlashPattern reads ${x///} and ${x////_} as bash does: the pattern starts with the third slash.
func withSlashPattern(repl *syntax.Replace) *syntax.Replace {
	if !repl.All || repl.Orig != nil || repl.With == nil {
		return repl
	}
	parts := slices.Insert(slices.Clone(repl.With.Parts), 0, syntax.WordPart(&syntax.SglQuoted{Value: "/"}))
	for i, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			if before, after, found := cutAtSlash(lit.Value); found {
				with := slices.Insert(slices.Clone(parts[i+1:]), 0, syntax.WordPart(&syntax.Lit{Value: after}))
				return &syntax.Replace{All: true, Orig: wordOf(append(parts[:i], &syntax.Lit{Value: before})...), With: wordOf(with...)}
			}
		}
	}
	return &syntax.Replace{All: true, Orig: wordOf(parts...)}
}

// cutAtSlash is strings.Cut at the first slash that has no backslash.
func cutAtSlash(text string) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '/':
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

func (e *Expander) replacementText(w *syntax.Word) ([]string, error) {
	around := []string{""}
	if w == nil {
		return around, nil
	}
	pieces, err := e.expand(nil, w.Parts, bare)
	for _, p := range pieces {
		text := p.text
		for p.kind != quoted && e.Options.PatsubReplacement {
			stop := strings.IndexAny(text, `\&`)
			if stop < 0 {
				break
			}
			around[len(around)-1] += text[:stop]
			text = text[stop:]
			if text[0] == '&' {
				around, text = append(around, ""), text[1:]
				continue
			}
			if strings.HasPrefix(text, `\&`) || strings.HasPrefix(text, `\\`) {
				text = text[1:]
			}
			around[len(around)-1] += text[:1]
			text = text[1:]
		}
		around[len(around)-1] += text
	}
	return around, err
}

func (r *replacement) find(text string) (start, end int) {
	switch r.anchor {
	case '#':
		end = r.pattern.Prefix(text, true)
		return min(end, 0), end
	case '%':
		return r.pattern.Suffix(text, true), len(text)
	}
	return r.pattern.Find(text)
}

func (r *replacement) apply(text string) string {
	var result strings.Builder
	for more := true; more; more = r.all && text != "" {
		start, end := r.find(text)
		if start < 0 {
			break
		}
		result.WriteString(text[:start])
		for i, fixed := range r.around {
			r.room -= len(fixed) + min(i, 1)*(end-start)
			if r.room < 0 {
				return ""
			}
			if i > 0 {
				result.WriteString(text[start:end])
			}
			result.WriteString(fixed)
		}
		text = text[end:]
		if start == end { // step over a character, or an empty match repeats
			_, size := utf8.DecodeRuneInString(text)
			result.WriteString(text[:size])
			text = text[size:]
		}
	}
	result.WriteString(text)
	return result.String()
}
