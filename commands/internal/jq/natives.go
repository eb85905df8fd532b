package jq

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/itchyny/gojq"
)

// native is a function written in Go. It returns a value or an error. Unless
// its name starts with an underscore, it is a builtin that programs call.
type native struct {
	name  string
	arity int
	run   func(s *session, input any, args []any) any
}

func (n native) internalName() string {
	if strings.HasPrefix(n.name, "_") {
		return n.name
	}
	return "_lx_" + n.name
}

func pure(name string, run func(input any) any) native {
	return native{name, 0, func(_ *session, input any, _ []any) any { return run(input) }}
}

func pureWith(name string, run func(input, arg any) any) native {
	return native{name, 1, func(_ *session, input any, args []any) any { return run(input, args[0]) }}
}

var natives = sync.OnceValue(func() []native {
	return slices.Concat(operatorNatives(), comparisonNatives(), pathNatives(), textNatives(), regexNatives(), sessionNatives(), []native{
		pure("_lx_is_array", isArray),
		pure("_lx_is_container", func(input any) any { return gojq.TypeOf(input) == "array" || gojq.TypeOf(input) == "object" }),
		pure("_lx_object", construct),
		pure("_lx_box", func(input any) any { return []any{input} }),
		pure("_lx_unbox", func(box any) any { return child(box, 0) }),
		pure("_lx_caught", func(input any) any {
			if message, ok := input.(string); ok {
				return reword(message)
			}
			return input
		}),
		pure("length", length),
		pure("keys", func(input any) any { return keys(input, sortedKeys) }),
		pure("keys_unsorted", func(input any) any { return keys(input, keysOf) }),
		pure("to_entries", toEntries),
		pure("from_entries", fromEntries),
		pure("flatten", func(input any) any { return flatten(input, math.MaxInt) }),
		pureWith("flatten", flatten),
		{"contains", 1, func(s *session, whole any, args []any) any {
			part := args[0]
			if gojq.TypeOf(whole) != gojq.TypeOf(part) {
				return pairError(whole, part, "have their containment checked")
			}
			if err := s.checkDepth(part, part, 0); err != nil {
				return err
			}
			return contains(whole, part)
		}},
		{"_lx_indexable", 1, func(s *session, input any, args []any) any {
			// An array as a key is searched for.
			return orError(input, cmp.Or(checkIndex(input, args[0]), s.checkDepth(args[0], args[0], 0)))
		}},
	})
})

func checkIndex(subject, key any) error {
	name, isName := key.(string)
	switch subject.(type) {
	case nil:
		if _, isArray := key.([]any); key != nil && key != true && key != false && !isArray {
			return nil
		}
	case object:
		if isName {
			return nil
		}
	case []any:
		if !isName && key != nil && key != true && key != false {
			return nil
		}
	case string:
		if _, isSlice := key.(object); isSlice {
			return nil
		}
	}
	if isName {
		return fmt.Errorf(`Cannot index %s with string "%s"`, gojq.TypeOf(subject), name)
	}
	return fmt.Errorf("Cannot index %s with %s", gojq.TypeOf(subject), gojq.TypeOf(key))
}

// isArray fails for what is not an object either.
func isArray(input any) any {
	switch input.(type) {
	case []any:
		return true
	case object:
		return false
	}
	return cannotIterate(input)
}

// elements is [.[]].
func elements(input any) ([]any, error) {
	switch v := input.(type) {
	case []any:
		return v, nil
	case object:
		values := slices.Clone(keysOf(v))
		for i, key := range values {
			values[i] = v[key.(string)]
		}
		return values, nil
	}
	return nil, cannotIterate(input)
}

// construct makes an object from an array of keys and values in turn.
func construct(input any) any {
	pairs := input.([]any)
	if len(pairs) == 0 {
		return object{}
	}
	for i := 0; i < len(pairs); i += 2 {
		if _, ok := pairs[i].(string); !ok {
			return fmt.Errorf("Cannot use %s as object key", describe(pairs[i]))
		}
	}
	return objectOf(pairs...)
}

func length(input any) any {
	switch v := input.(type) {
	case nil:
		return 0
	case bool:
		return errors.New(describe(v) + " has no length")
	case string:
		return utf8.RuneCountInString(v)
	case []any:
		return len(v)
	case object:
		return len(keysOf(v))
	}
	f, _ := toFloat(input)
	return number(math.Abs(f))
}

func keys(input any, ofObject func(object) []any) any {
	switch v := input.(type) {
	case object:
		return append([]any{}, ofObject(v)...)
	case []any:
		indexes := make([]any, len(v))
		for i := range indexes {
			indexes[i] = i
		}
		return indexes
	}
	return errors.New(describe(input) + " has no keys")
}

func toEntries(input any) any {
	found := keys(input, keysOf)
	if entries, ok := found.([]any); ok {
		values, _ := elements(input) // What has keys has elements.
		for i, key := range entries {
			entries[i] = objectOf("key", key, "value", values[i])
		}
	}
	return found
}

func fromEntries(input any) any {
	entries, err := elements(input)
	if err != nil {
		return err
	}
	pairs := make([]any, 0, 2*len(entries))
	for _, item := range entries {
		if err := checkIndex(item, "key"); err != nil {
			return err
		}
		entry, _ := item.(object)
		var key any
		for _, name := range []string{"key", "Key", "name", "Name", "k"} {
			if key == nil || key == false {
				key = entry[name]
			}
		}
		value, ok := entry["value"]
		if !ok {
			if value, ok = entry["Value"]; !ok {
				value = entry["v"]
			}
		}
		pairs = append(pairs, key, value)
	}
	return construct(pairs)
}

func flatten(input, depth any) any {
	items, err := elements(input)
	if err != nil {
		return err
	}
	levels, ok := toFloat(depth)
	if !ok || levels < 0 {
		return errors.New("flatten depth must not be negative")
	}
	return flattened(items, levels)
}

// flattened keeps its own stack, since a program can nest arrays deeper than Go's allows.
func flattened(items []any, levels float64) []any {
	flat := []any{}
	for open := [][]any{items}; len(open) > 0; {
		top := len(open) - 1
		if len(open[top]) == 0 {
			open = open[:top]
			continue
		}
		item := open[top][0]
		open[top] = open[top][1:]
		if inner, ok := item.([]any); ok && float64(top) != levels {
			open = append(open, inner)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}

func contains(whole, part any) bool {
	if gojq.TypeOf(whole) != gojq.TypeOf(part) {
		return false
	}
	switch w := whole.(type) {
	case string:
		return strings.Contains(w, part.(string))
	case []any:
		return !slices.ContainsFunc(part.([]any), func(wanted any) bool {
			return !slices.ContainsFunc(w, func(item any) bool { return contains(item, wanted) })
		})
	case object:
		for key, wanted := range part.(object) {
			if item, ok := w[key]; key != orderKey && (!ok || !contains(item, wanted)) {
				return false
			}
		}
		return true
	}
	return gojq.Compare(whole, part) == 0
}
