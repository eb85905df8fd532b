package jq

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// object is a JSON object as gojq holds it. Unless it is empty, it also has orderKey.
type object = map[string]any

// orderKey is not valid UTF-8, so no JSON key equals it, and it sorts before
// any printable key. Its value is an empty array, with the keys in its spare
// capacity: all such arrays are equal to gojq, so its comparisons stay right.
const orderKey = "\x00\xff"

// keysOf returns the keys in order. They must not be changed.
func keysOf(o object) []any {
	if order, ok := o[orderKey].([]any); ok {
		return order[: len(o)-1 : len(o)-1]
	}
	// The only objects that gojq makes itself are slices in paths, {"start", "end"}.
	keys := make([]any, 0, len(o))
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(o))) {
		keys = append(keys, key)
	}
	return keys
}

func sortedKeys(o object) []any {
	return slices.SortedFunc(slices.Values(keysOf(o)), func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
}

// put sets a key of an object that nothing else refers to. A new key goes last.
func put(o object, key string, value any) {
	if _, known := o[key]; !known {
		order, _ := o[orderKey].([]any)
		o[orderKey] = append(order[:max(len(o)-1, 0)], key)[:0]
	}
	o[key] = value
}

// copyOf returns an object that put may change.
func copyOf(o object) object {
	if len(o) == 0 {
		return object{}
	}
	clone := maps.Clone(o)
	clone[orderKey] = keysOf(o)[:0] // With no room to spare, so that a new key moves it.
	return clone
}

// builder makes an object key by key.
type builder struct {
	values object
	keys   []any
}

func (b *builder) set(key string, value any) {
	if b.values == nil {
		b.values = object{}
	}
	if b.values[key] = value; len(b.values) > len(b.keys) {
		b.keys = append(b.keys, key)
	}
}

func (b *builder) object() object {
	if b.values == nil {
		return object{}
	}
	b.values[orderKey] = b.keys[:0]
	return b.values
}

// objectOf takes keys and values in turn.
func objectOf(pairs ...any) object {
	b := builder{make(object, len(pairs)/2+1), make([]any, 0, len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		b.set(pairs[i].(string), pairs[i+1])
	}
	return b.object()
}

// merge is a + b, or a * b if deep.
func merge(a, b object, deep bool) object {
	merged := copyOf(a)
	for _, key := range keysOf(b) {
		value := b[key.(string)]
		left, leftIsObject := a[key.(string)].(object)
		if right, ok := value.(object); deep && ok && leftIsObject {
			value = merge(left, right, true)
		}
		put(merged, key.(string), value)
	}
	return merged
}

// validText replaces bytes that are not UTF-8, as jq does.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
