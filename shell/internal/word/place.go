package word

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/vars"
)

// Place is a variable or one of its elements, with references followed and
// the subscript evaluated.
type Place struct {
	Name string
	All  byte // '@' or '*' if the place is every element

	isElement bool
	isBad     bool   // the key is empty, or the index is before the start
	index     int    // of an indexed array
	key       string // of an associative array
}

func (p Place) String() string {
	switch {
	case p.key != "":
		return p.Name + "[" + p.key + "]"
	case p.isElement:
		return p.Name + "[" + strconv.Itoa(p.index) + "]"
	}
	return p.Name
}

func (p Place) valueIn(v *vars.Variable) (string, bool) {
	switch {
	case !p.isElement:
		return v.Value()
	case p.isBad:
		return "", false
	case v.Kind() == vars.Associative:
		return v.Key(p.key)
	}
	return v.At(p.index)
}

// InvalidNameError says that text does not name a variable or an element.
type InvalidNameError struct{ Text string }

func (e InvalidNameError) Error() string { return "`" + e.Text + "': not a valid identifier" }

// maxReferences is how many references bash follows.
const maxReferences = 8

func (e *Expander) variable(name string) *vars.Variable {
	if special := e.Host.Special(name); special != nil {
		return special
	}
	return e.Vars.Get(name)
}

// Lookup returns the variable that name stands for, or nil.
func (e *Expander) Lookup(name string) *vars.Variable {
	if v := e.variable(name); !v.Has(vars.Reference) {
		return v
	}
	place, err := e.place(name, nil)
	if err != nil {
		return nil
	}
	if !place.isElement {
		return e.variable(place.Name)
	}
	if text, isSet := place.valueIn(e.variable(place.Name)); isSet {
		return vars.Text(text)
	}
	return nil
}

// IsSet reports whether text names a variable or element with a value, as test -v does.
func (e *Expander) IsSet(text string) bool {
	if isSpecialName(text) {
		return e.variable(text).Len() > 0
	}
	place, err := e.ParsePlace(text)
	if v := e.variable(place.Name); place.All != 0 && v.Kind() == vars.Associative {
		_, isKey := v.Key(string(place.All))
		return isKey
	}
	return err == nil && len(e.read(place).values) > 0
}

// ParsePlace resolves the argument of a builtin, such as x, a[i+1] or m[$key].
func (e *Expander) ParsePlace(text string) (Place, error) {
	name, subscript, err := splitSubscript(text)
	if err != nil {
		return Place{}, err
	}
	return e.place(name, subscript)
}

func splitSubscript(text string) (name string, subscript syntax.ArithmExpr, err error) {
	name, inner, hasSubscript := strings.Cut(text, "[")
	inner, closed := strings.CutSuffix(inner, "]")
	if !syntax.ValidName(name) || hasSubscript && (!closed || inner == "") {
		return "", nil, InvalidNameError{text}
	}
	if !hasSubscript {
		return name, nil, nil
	}
	if strings.ContainsAny(inner, "$`'\"") {
		if parsed := parseOperand(inner); parsed != nil {
			return name, parsed, nil
		}
	}
	if inner == "@" || inner == "*" {
		return name, wordOf(&syntax.Lit{Value: inner}), nil
	}
	return name, wordOf(&syntax.DblQuoted{Parts: []syntax.WordPart{&syntax.Lit{Value: EscapeForDoubleQuotes(inner)}}}), nil
}

func (e *Expander) place(name string, subscript syntax.ArithmExpr) (_ Place, err error) {
	if name == "@" || name == "*" {
		return Place{Name: name, All: name[0]}, nil
	}
	v := e.Vars.Get(name)
	for followed := 0; v.Has(vars.Reference) && v.String() != ""; followed++ {
		if followed == maxReferences {
			return Place{}, fmt.Errorf("%s: circular name reference", name)
		}
		var own syntax.ArithmExpr
		if name, own, err = splitSubscript(v.String()); err != nil {
			return Place{}, err
		}
		v = e.Vars.Get(name)
		if own != nil {
			subscript = own
		}
	}
	if subscript == nil {
		return Place{Name: name}, nil
	}
	if w, ok := subscript.(*syntax.Word); ok && (literalOf(w) == "@" || literalOf(w) == "*") {
		return Place{Name: name, All: literalOf(w)[0]}, nil
	}
	return e.element(name, e.variable(name), subscript, doubleQuoted)
}

func (e *Expander) element(name string, array *vars.Variable, subscript syntax.ArithmExpr, c context) (place Place, err error) {
	place = Place{Name: name, isElement: true}
	if isEmptySubscript(subscript) {
		place.isBad = true
		return place, nil
	}
	if array.Kind() == vars.Associative {
		place.key, err = e.Text(arithmeticWord(subscript))
		place.isBad = place.key == ""
		return place, err
	}
	place.index, err = e.arithmetic(subscript, c)
	if place.index < 0 {
		place = place.At(place.index + array.End())
	}
	return place, err
}

// isEmptySubscript reports whether nothing at all stands between the brackets, as in a[].
func isEmptySubscript(subscript syntax.ArithmExpr) bool {
	w, ok := subscript.(*syntax.Word)
	if !ok || len(w.Parts) != 1 {
		return false
	}
	lit, ok := w.Parts[0].(*syntax.Lit)
	return ok && lit.Value == ""
}

// Unset removes a variable or an element.
func (e *Expander) Unset(place Place) error {
	switch v := e.Vars.Get(place.Name); {
	case v == nil:
	case v.Has(vars.ReadOnly):
		return fmt.Errorf("%s: cannot unset: readonly variable", place.Name)
	case place.All != 0 && v.Kind() == vars.Indexed:
		e.Vars.Edit(place.Name).Clear(vars.Indexed)
	case place.All != 0 && v.Kind() == vars.Associative:
		e.Vars.Edit(place.Name).DeleteKey(string(place.All))
	case !place.isElement || v.Kind() == vars.Scalar && place.index == 0:
		e.Vars.Unset(place.Name)
	case v.Kind() == vars.Associative:
		e.Vars.Edit(place.Name).DeleteKey(place.key)
	case v.Kind() == vars.Scalar:
		return fmt.Errorf("%s: not an array variable", place.Name)
	case place.isBad:
		return fmt.Errorf("%s: bad array subscript", place.Name)
	default:
		e.Vars.Edit(place.Name).DeleteAt(place.index)
	}
	return nil
}
