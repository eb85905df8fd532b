package word

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/vars"
)

// ArrayFactor is how many times [Expander.MaxSize] an array may take.
const ArrayFactor = 4

// Binding is an assignment whose right side has been expanded.
type Binding struct {
	Name      string
	Subscript syntax.ArithmExpr
	Append    bool
	HasValue  bool // false for the bare name in "declare x"
	IsArray   bool
	Text      string    // unless IsArray
	Elements  []Element // if IsArray
}

// Element is one word of (a b [k]=v).
type Element struct {
	Key    string
	HasKey bool
	Text   string
}

// Bind expands the right side of an assignment.
func (e *Expander) Bind(as *syntax.Assign) (b Binding, err error) {
	b = Binding{Name: as.Name.Value, Subscript: as.Index, Append: as.Append, HasValue: !as.Naked, IsArray: as.Array != nil}
	if !b.IsArray {
		b.Text, err = e.Value(as.Value)
		return b, err
	}
	for _, element := range as.Array.Elems {
		b.Elements, err = e.appendElements(b.Elements, element)
		if err != nil {
			break
		}
	}
	return b, err
}

func (e *Expander) appendElements(elements []Element, source *syntax.ArrayElem) ([]Element, error) {
	if len(elements) > e.MaxSize/fieldOverhead {
		return nil, TooBigError{}
	}
	if source.Index == nil {
		fields, err := e.Fields(source.Value)
		for _, field := range fields {
			elements = append(elements, Element{Text: field})
		}
		return elements, err
	}
	if isEmptySubscript(source.Index) {
		e.Host.Warn("[]: bad array subscript")
		return elements, nil
	}
	key, err := e.Text(arithmeticWord(source.Index))
	if err != nil {
		return nil, err
	}
	text, err := e.Value(source.Value)
	return append(elements, Element{key, true, text}), err
}

// ParseBinding reads an argument of declare that came from an expansion, such as "$name=$value".
func ParseBinding(text string) (b Binding, err error) {
	target, value, hasValue := strings.Cut(text, "=")
	b.Text, b.HasValue = value, hasValue
	if hasValue {
		target, b.Append = strings.CutSuffix(target, "+")
	}
	b.Name, b.Subscript, err = splitSubscript(target)
	if err != nil {
		return b, InvalidNameError{text}
	}
	return b, nil
}

// String spells the assignment as set -x does.
func (b Binding) String() string {
	text := b.Name
	if b.Subscript != nil {
		text += "[" + ExpressionText(b.Subscript) + "]"
	}
	if b.Append {
		text += "+"
	}
	switch {
	case !b.HasValue:
		return text
	case b.Text == "" && !b.IsArray:
		return text + "="
	case !b.IsArray:
		return text + "=" + QuoteIfNeeded(b.Text)
	}
	words := make([]string, len(b.Elements))
	for i, element := range b.Elements {
		words[i] = QuoteIfNeeded(element.Text)
		if element.HasKey {
			words[i] = "[" + element.Key + "]=" + words[i]
		}
	}
	return text + "=(" + strings.Join(words, " ") + ")"
}

// Assign carries out a plain assignment.
func (e *Expander) Assign(b Binding) error {
	place, err := e.place(b.Name, b.Subscript)
	if err != nil {
		return err
	}
	if b.IsArray {
		return e.storeArray(e.Vars.Edit(place.Name), place, b)
	}
	return e.Store(place, b.Text, b.Append)
}

// AssignTo carries out an assignment on a variable that declare has chosen.
func (e *Expander) AssignTo(v *vars.Variable, b Binding) (err error) {
	place := Place{Name: b.Name}
	if b.Subscript != nil {
		if place, err = e.element(b.Name, v, b.Subscript, bare); err != nil {
			return err
		}
	}
	if b.IsArray {
		return e.storeArray(v, place, b)
	}
	return e.store(v, place, b.Text, b.Append)
}

// Set assigns to the variable or element that target names.
func (e *Expander) Set(target, text string) error {
	place, err := e.ParsePlace(target)
	if err != nil {
		return err
	}
	return e.Store(place, text, false)
}

// SetList makes the variable name an indexed array.
func (e *Expander) SetList(name string, items []string) error {
	if !syntax.ValidName(name) {
		return InvalidNameError{name}
	}
	elements := make([]Element, len(items))
	for i, item := range items {
		elements[i].Text = item
	}
	return e.Assign(Binding{Name: name, IsArray: true, Elements: elements})
}

// Store assigns or appends to a place.
func (e *Expander) Store(place Place, text string, appending bool) error {
	return e.store(e.Vars.Edit(place.Name), place, text, appending)
}

func (e *Expander) store(v *vars.Variable, place Place, text string, appending bool) (err error) {
	switch {
	case v.Has(vars.ReadOnly):
		return fmt.Errorf("%s: readonly variable", place.Name)
	case place.All != 0 || place.isBad:
		return fmt.Errorf("%s: bad array subscript", place.Name)
	}
	old := ""
	if appending {
		old, _ = place.valueIn(v)
	}
	if old, text, err = e.convert(v, old, text); err != nil {
		return err
	}
	text = e.joiner.Join(old, text)
	switch {
	case place.isElement && v.Kind() == vars.Associative:
		v.SetKey(place.key, text)
	case place.isElement:
		v.SetAt(place.index, text)
	default:
		v.Set(text)
	}
	if place.isElement {
		return nil
	}
	if e.Options.AllExport {
		v.Change(vars.Exported, 0)
	}
	return e.Host.Assigned(place.Name, text)
}

// convert applies the attributes of v to the two halves of its new value.
func (e *Expander) convert(v *vars.Variable, old, text string) (head, tail string, err error) {
	switch {
	case len(old)+len(text) > e.MaxSize || v.Size() > ArrayFactor*e.MaxSize:
		return "", "", TooBigError{}
	case v.Has(vars.Integer):
		before, err := e.Evaluate(old)
		if err != nil {
			return "", "", err
		}
		added, err := e.Evaluate(text)
		return "", strconv.Itoa(before + added), err
	case v.Has(vars.Lower):
		text = strings.ToLower(text)
	case v.Has(vars.Upper):
		text = strings.ToUpper(text)
	}
	return old, text, nil
}

// At returns the place of an element of the indexed array at p.
func (p Place) At(index int) Place {
	return Place{Name: p.Name, isElement: true, index: index, isBad: index < 0}
}

func (e *Expander) storeArray(v *vars.Variable, array Place, b Binding) (err error) {
	switch {
	case v.Has(vars.ReadOnly):
		return fmt.Errorf("%s: readonly variable", array.Name)
	case array.isElement:
		return fmt.Errorf("%s: cannot assign list to array member", array)
	}
	v.Convert(vars.Indexed)
	if !b.Append || !v.IsSet() {
		v.Clear(v.Kind())
	}
	if v.Kind() == vars.Associative {
		return e.storePairs(v, array.Name, b.Elements)
	}
	index := v.End()
	for _, element := range b.Elements {
		if element.HasKey {
			index, err = e.Evaluate(element.Key)
			if index < 0 {
				index += v.End()
			}
		}
		if err == nil {
			err = e.store(v, array.At(index), element.Text, false)
		}
		if err != nil {
			return err
		}
		index++
	}
	return nil
}

// storePairs fills an associative array from ([k]=v ...) or (k v ...).
func (e *Expander) storePairs(v *vars.Variable, name string, elements []Element) error {
	for i := 0; i < len(elements); i++ {
		pair := elements[i]
		switch {
		case pair.HasKey:
		case elements[0].HasKey:
			return fmt.Errorf("%s: %s: must use subscript when assigning associative array", name, pair.Text)
		default:
			pair = Element{Key: pair.Text}
			i++
			if i < len(elements) {
				pair.Text = elements[i].Text
			}
		}
		if err := e.store(v, Place{Name: name, isElement: true, key: pair.Key, isBad: pair.Key == ""}, pair.Text, false); err != nil {
			return err
		}
	}
	return nil
}
