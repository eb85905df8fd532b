package word

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/vars"
)

// parameter is what ${...} refers to, and its value as operators change it.
type parameter struct {
	Place
	variable *vars.Variable
	values   []string // none if unset
}

func (p *parameter) isList() bool { return p.All != 0 }

// IsPlain reports whether an expansion is just $name or ${name}.
func IsPlain(pe *syntax.ParamExp) bool {
	return pe.Param != nil && !pe.Excl && !pe.Length && pe.Index == nil && pe.Slice == nil && pe.Repl == nil && pe.Exp == nil
}

// isMalformed reports whether bash would call an expansion a bad substitution: ${a.b}, ${a[]} or ${!a*b}.
func isMalformed(pe *syntax.ParamExp) bool {
	return pe.Param == nil || isEmptySubscript(pe.Index) || pe.Excl && pe.Exp != nil && pe.Exp.Op.String() == "*"
}

func (e *Expander) expandParameter(out []piece, pe *syntax.ParamExp, c context) ([]piece, error) {
	if isMalformed(pe) {
		return nil, badSubstitution(pe)
	}
	if IsPlain(pe) { // the usual case, made quick
		if v := e.variable(pe.Param.Value); v.IsSet() && v.Kind() == vars.Scalar && !v.Has(vars.Reference) {
			return append(out, piece{v.String(), c.resultKind()}), nil
		}
	}
	p, err := e.resolve(pe)
	if err != nil {
		return nil, err
	}
	if pe.Exp != nil && testsValue(pe.Exp.Op) {
		return e.expandTest(out, pe, p, c)
	}
	asksAttributes := pe.Exp != nil && pe.Exp.Op == syntax.OtherParamOps && p.variable.Len() > 0
	if e.Options.NoUnset && len(p.values) == 0 && !p.isList() && (!pe.Length || pe.Index == nil) && !asksAttributes {
		return nil, unbound(p.String())
	}
	switch {
	case pe.Length:
		return append(out, piece{strconv.Itoa(e.length(p)), c.resultKind()}), nil
	case pe.Slice != nil:
		err = e.slice(&p, pe.Slice)
	case pe.Repl != nil:
		err = e.replace(&p, pe.Repl)
	case pe.Exp != nil:
		err = e.applyOperator(&p, pe.Exp)
	}
	return e.appendValues(out, p, c), err
}

func (e *Expander) length(p parameter) int {
	if p.isList() {
		return p.variable.Len()
	}
	return e.characterCount(strings.Join(p.values, ""))
}

func (e *Expander) appendValues(out []piece, p parameter, c context) []piece {
	separator := " "
	if p.All == '*' && c != document {
		separator = e.Separators().first()
	}
	if !p.isList() || p.All == '*' && c.isQuoted() {
		return append(out, piece{strings.Join(p.values, separator), c.resultKind()})
	}
	if len(p.values) == 0 && c == doubleQuoted {
		return append(out, piece{kind: emptyList})
	}
	between := piece{separator, looseBoundary}
	if c.isQuoted() {
		between.kind = boundary
	}
	out = slices.Grow(out, 2*len(p.values))
	for i, value := range p.values {
		if i > 0 {
			out = append(out, between)
		}
		out = append(out, piece{value, c.resultKind()})
	}
	return out
}

func (e *Expander) resolve(pe *syntax.ParamExp) (parameter, error) {
	name := pe.Param.Value
	if pe.Names != 0 {
		return e.namesWithPrefix(name, pe.Names), nil
	}
	if own := e.Vars.Get(name); pe.Excl && pe.Index == nil && own.Has(vars.Reference) {
		return parameter{values: own.Values()}, nil
	}
	place, err := e.place(name, pe.Index)
	if err != nil {
		return parameter{}, err
	}
	if pe.Length && place.All != 0 { // counting needs no values
		p := parameter{Place: place, variable: e.variable(place.Name)}
		if e.Options.NoUnset && !p.variable.IsSet() {
			err = errors.New(name + ": unbound variable")
		}
		return p, err
	}
	if place.isBad {
		e.Host.Warn(name + ": bad array subscript")
	}
	p := e.read(place)
	switch {
	case !pe.Excl:
		return p, nil
	case pe.Index != nil && p.isList():
		p.values = p.variable.Keys()
		return p, nil
	case len(p.values) == 0 && !syntax.ValidName(name):
		return p, nil
	case len(p.values) == 0:
		return p, fmt.Errorf("%s: invalid indirect expansion", name)
	}
	target := p.values[0]
	if isSpecialName(target) {
		place, err = e.place(target, nil)
	} else if place, err = e.ParsePlace(target); err != nil {
		err = fmt.Errorf("%s: invalid variable name", target)
	}
	return e.read(place), err
}

func isSpecialName(name string) bool {
	return name != "" && strings.Trim(name, "0123456789") == "" || len(name) == 1 && strings.Contains("@*#?-$!", name)
}

func (e *Expander) read(place Place) parameter {
	p := parameter{Place: place, variable: e.variable(place.Name)}
	if p.isList() {
		p.values = p.variable.Values()
	} else if value, isSet := place.valueIn(p.variable); isSet {
		p.values = []string{value}
	}
	return p
}

func (e *Expander) namesWithPrefix(prefix string, operator syntax.ParNamesOperator) parameter {
	p := parameter{Place: Place{All: operator.String()[0]}}
	p.values = slices.DeleteFunc(e.Vars.Names(), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || !e.Vars.Get(name).IsSet()
	})
	return p
}

func testsValue(operator syntax.ParExpOperator) bool {
	switch operator {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull, syntax.DefaultUnset, syntax.DefaultUnsetOrNull,
		syntax.ErrorUnset, syntax.ErrorUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		return true
	}
	return false
}

// expandTest expands ${x-word}, ${x+word}, ${x=word}, ${x?word} and their forms with a colon.
func (e *Expander) expandTest(out []piece, pe *syntax.ParamExp, p parameter, c context) ([]piece, error) {
	operator, orNull := strings.CutPrefix(pe.Exp.Op.String(), ":")
	missing := len(p.values) == 0 || orNull && len(p.values) == 1 && p.values[0] == ""
	if missing == (operator == "+") {
		return e.appendValues(out, p, c), nil
	}
	if operator == "-" || operator == "+" {
		return e.expandOperand(out, pe.Exp.Word, c)
	}
	within := c
	if operator == "?" { // quotes in a message work as they do outside double quotes
		within = bare
	}
	pieces, err := e.expandOperand(nil, pe.Exp.Word, within)
	text := join(pieces, nil)
	switch {
	case err != nil:
		return nil, err
	case operator == "=" && !syntax.ValidName(p.Name):
		return nil, fmt.Errorf("$%s: cannot assign in this way", p.Name)
	case operator == "=":
		err = e.Store(p.Place, text, false)
		return e.appendValues(out, e.read(p.Place), c), err
	case pe.Exp.Word == nil && orNull:
		text = "parameter null or not set"
	case pe.Exp.Word == nil:
		text = "parameter not set"
	}
	return nil, &FatalError{p.String() + ": " + text}
}

func (e *Expander) expandOperand(out []piece, w *syntax.Word, c context) ([]piece, error) {
	if c.isQuoted() {
		out = append(out, piece{"", quoted})
	}
	if w == nil {
		return out, nil
	}
	if c.isQuoted() && slices.ContainsFunc(w.Parts, singleQuotesSyntax) {
		return e.expandDespiteQuotes(out, w)
	}
	return e.expand(out, w.Parts, c.ofOperand())
}

// singleQuotesSyntax reports whether part is '...' around something that is special within double quotes.
func singleQuotesSyntax(part syntax.WordPart) bool {
	single, ok := part.(*syntax.SglQuoted)
	return ok && !single.Dollar && strings.ContainsAny(single.Value, "$`\\\"")
}

// expandDespiteQuotes expands the word of "${v:-'$x'}". Its single quotes are
// ordinary characters, but the parser took them for quotes, so it is parsed again.
func (e *Expander) expandDespiteQuotes(out []piece, w *syntax.Word) ([]piece, error) {
	var source strings.Builder
	for _, part := range w.Parts {
		switch single, ok := part.(*syntax.SglQuoted); {
		case !ok:
			source.WriteString(Source(part))
		case single.Dollar:
			source.WriteString(decodeEscapes(single.Value))
		default:
			source.WriteString("'" + single.Value + "'")
		}
	}
	parsed, err := syntax.NewParser().Document(strings.NewReader(source.String()))
	if err != nil {
		return nil, badSubstitution(w)
	}
	for _, part := range parsed.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			lit.Value = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, "").Replace(lit.Value) // bare double quotes only group
		}
	}
	return e.expand(out, parsed.Parts, quotedOperand)
}

// slice applies ${x:offset:length}.
func (e *Expander) slice(p *parameter, bounds *syntax.Slice) error {
	offset, err := e.Arithmetic(bounds.Offset)
	if err != nil {
		return err
	}
	length, err := e.Arithmetic(bounds.Length)
	if err != nil {
		return err
	}
	hasLength := bounds.Length != nil
	if p.isList() && p.variable.Kind() != vars.Scalar {
		if length < 0 {
			return fmt.Errorf("%d: substring expression < 0", length)
		}
		p.values = e.elementsFrom(p, offset)
		if hasLength {
			p.values = p.values[:min(length, len(p.values))]
		}
		return nil
	}
	if len(p.values) == 0 {
		return nil
	}
	text := p.values[0]
	if offset < 0 {
		offset += e.characterCount(text)
	}
	start, inRange := e.characterOffset(text, offset)
	end := len(text)
	switch {
	case !inRange || !hasLength:
	case length >= 0:
		end, _ = e.characterOffset(text, offset+min(length, len(text)))
	case e.characterCount(text)+length < offset:
		return fmt.Errorf("%d: substring expression < 0", length)
	default:
		end, _ = e.characterOffset(text, e.characterCount(text)+length)
	}
	p.values = []string{text[start:end]}
	return nil
}

func (e *Expander) elementsFrom(p *parameter, offset int) []string {
	list := p.variable
	if isSpecialName(p.Name) {
		list = vars.List(slices.Concat(e.variable("0").Values(), p.values))
	}
	if offset > 0 && list.Kind() == vars.Associative { // bash counts these from 1
		offset--
	} else if offset < 0 {
		offset += list.End()
		if offset < 0 {
			return nil
		}
	}
	if list.Kind() == vars.Associative {
		return p.values[min(offset, len(p.values)):]
	}
	return list.From(offset)
}
