package vars

import (
	"cmp"
	"maps"
	"slices"
)

// Kind is the shape of a variable's value.
type Kind uint8

// The kinds of variable.
const (
	Scalar Kind = iota
	Indexed
	Associative
)

// Attributes is a set of the flags that declare gives a variable.
type Attributes uint8

// The attributes, in the order of AttributeLetters.
const (
	Integer Attributes = 1 << iota
	Reference
	ReadOnly
	Traced
	Exported
	Lower
	Upper
)

// AttributeLetters names each attribute, in the order that bash prints them.
const AttributeLetters = "inrtxlu"

// Variable is one shell variable. A nil *Variable reads as unset.
type Variable struct {
	kind       Kind
	attributes Attributes
	isSet      bool

	text  string           // Scalar
	list  elements         // Indexed
	table map[string]entry // Associative
	added int              // how many keys table has ever been given
	size  int              // bytes held by an array

	owner  *Store
	scope  int
	hidden *Variable // the variable of the same name in an outer scope
}

type entry struct {
	value string
	order int
}

// elementOverhead is roughly what an element costs beyond its text.
const elementOverhead = 32

// Text returns a scalar that belongs to no store.
func Text(text string) *Variable { return &Variable{isSet: true, text: text} }

// List returns an indexed array that belongs to no store.
func List(items []string) *Variable {
	return &Variable{kind: Indexed, isSet: true, list: elements{dense: items}}
}

// Kind returns the shape of the value.
func (v *Variable) Kind() Kind {
	if v == nil {
		return Scalar
	}
	return v.kind
}

// Has reports whether the variable has any of the attributes.
func (v *Variable) Has(attributes Attributes) bool { return v != nil && v.attributes&attributes != 0 }

// Change removes and then adds attributes.
func (v *Variable) Change(add, remove Attributes) { v.attributes = v.attributes&^remove | add }

// IsSet reports whether the variable was ever given a value, even an empty array.
func (v *Variable) IsSet() bool { return v != nil && v.isSet }

// Size returns roughly how many bytes the value takes.
func (v *Variable) Size() int { return len(v.text) + v.size }

// Flags returns the letters of the kind and attributes, as in "ax".
func (v *Variable) Flags() string {
	flags := [...]string{Indexed: "a", Associative: "A"}[v.Kind()]
	for bit, letter := range AttributeLetters {
		if v.Has(1 << bit) {
			flags += string(letter)
		}
	}
	return flags
}

// Value returns what $name expands to: for an array, its element 0.
func (v *Variable) Value() (string, bool) {
	if v.Kind() == Associative {
		return v.Key("0")
	}
	return v.At(0)
}

// String returns Value, or "" if there is none.
func (v *Variable) String() string {
	text, _ := v.Value()
	return text
}

// At returns an element of an indexed array. A scalar is its own element 0.
func (v *Variable) At(index int) (string, bool) {
	if v.Kind() == Scalar {
		if index != 0 || !v.IsSet() {
			return "", false
		}
		return v.text, true
	}
	return v.list.at(index)
}

// From returns the elements of an indexed array from an index on, under the terms of Values.
func (v *Variable) From(index int) []string { return v.list.from(index) }

// Key returns an element of an associative array.
func (v *Variable) Key(key string) (string, bool) {
	found, ok := v.table[key]
	return found.value, ok
}

// Len returns the number of elements.
func (v *Variable) Len() int {
	switch {
	case !v.IsSet():
		return 0
	case v.kind == Scalar:
		return 1
	}
	return v.list.len() + len(v.table)
}

// End returns the index after the last element of an indexed array.
func (v *Variable) End() int {
	if v.Kind() == Indexed {
		return v.list.end()
	}
	return v.Len()
}

// Values returns the elements in order. The caller must not change them, nor
// keep them past a change of the variable.
func (v *Variable) Values() []string {
	switch {
	case !v.IsSet():
		return nil
	case v.kind == Scalar:
		return []string{v.text}
	case v.kind == Indexed:
		return v.From(0)
	}
	values := v.Keys()
	for i, key := range values {
		values[i] = v.table[key].value
	}
	return values
}

// Keys returns the subscripts of Values.
func (v *Variable) Keys() []string {
	if v.Kind() == Associative {
		return v.keysAsAdded()
	}
	if v.Kind() == Scalar {
		return []string{"0"}[:v.Len()]
	}
	return v.list.keys()
}

// Set assigns a scalar, or element 0 of an array.
func (v *Variable) Set(text string) {
	switch v.kind {
	case Scalar:
		v.text, v.isSet = text, true
	case Indexed:
		v.SetAt(0, text)
	case Associative:
		v.SetKey("0", text)
	}
}

// SetAt assigns an element of an indexed array, which a scalar becomes.
func (v *Variable) SetAt(index int, text string) {
	v.Convert(Indexed)
	v.isSet = true
	old, found := v.list.at(index)
	v.size += len(text) - len(old)
	if !found {
		v.size += elementOverhead
	}
	v.list.set(index, text)
}

// SetKey assigns an element of an associative array.
func (v *Variable) SetKey(key, text string) {
	if v.table == nil {
		v.table = map[string]entry{}
	}
	old, found := v.table[key]
	if !found {
		v.added++
		old.order = v.added
		v.size += len(key) + 2*elementOverhead
	}
	v.size += len(text) - len(old.value)
	v.table[key], v.isSet = entry{text, old.order}, true
}

// DeleteAt removes an element of an indexed array.
func (v *Variable) DeleteAt(index int) {
	if old, found := v.list.at(index); found {
		v.size -= len(old) + elementOverhead
		v.list.delete(index)
	}
}

// DeleteKey removes an element of an associative array.
func (v *Variable) DeleteKey(key string) {
	if old, found := v.table[key]; found {
		v.size -= len(key) + len(old.value) + 2*elementOverhead
		delete(v.table, key)
	}
}

// Clear makes the variable an empty value of the given kind.
func (v *Variable) Clear(kind Kind) {
	*v = Variable{kind: kind, isSet: true, attributes: v.attributes, owner: v.owner, scope: v.scope, hidden: v.hidden}
}

// Convert turns a scalar into an array whose element 0 is the old value.
func (v *Variable) Convert(kind Kind) {
	if v.kind != Scalar || kind == Scalar {
		return
	}
	text := v.text
	v.kind, v.text = kind, ""
	if v.isSet {
		v.Set(text)
	}
}

func (v *Variable) copyFor(owner *Store) *Variable {
	clone := *v
	clone.owner = owner
	clone.list, clone.table = v.list.clone(), maps.Clone(v.table)
	return &clone
}

// keysAsAdded lists an associative array's keys in the order in which they were added.
func (v *Variable) keysAsAdded() []string {
	type numbered struct {
		key   string
		order int
	}
	all := make([]numbered, 0, len(v.table))
	for key, entry := range v.table {
		all = append(all, numbered{key, entry.order})
	}
	slices.SortFunc(all, func(a, b numbered) int { return cmp.Compare(a.order, b.order) })
	keys := make([]string, len(all))
	for i := range all {
		keys[i] = all[i].key
	}
	return keys
}
