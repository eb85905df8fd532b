package jq

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/itchyny/gojq"
)

var errNotPath = errors.New("Path must be specified as an array")

// edit is a value being changed at many paths. It copies each container once.
// It passes through gojq as a variable that nothing but these natives looks at.
type edit struct {
	*session
	root any
	// owned is the copies, which nothing else refers to, by address. Holding them keeps the addresses theirs.
	owned map[uintptr]any
	// dropped is the paths to delete at the end.
	dropped []any
}

func pathNatives() []native {
	return []native{
		{"_lx_edit", 0, func(s *session, input any, _ []any) any { return &edit{session: s, root: input} }},
		pureWith("_lx_resume", func(input, e any) any { return e.(*edit).resume(input) }),
		pureWith("_lx_resume_top", func(input, e any) any { return e.(*edit).resumeTop(input) }),
		{"_lx_absorb", 2, func(_ *session, _ any, args []any) any { return args[0].(*edit).absorb(args[1].(object)) }},
		{"_lx_read", 2, func(_ *session, _ any, args []any) any { return args[0].(*edit).read(args[1].([]any)) }},
		{"_lx_write", 3, func(_ *session, _ any, args []any) any {
			e, values := args[0].(*edit), args[2].([]any)
			if len(values) == 0 {
				e.dropped = append(e.dropped, args[1])
			} else if root, err := e.set(e.root, args[1].([]any), values[0]); err != nil {
				return err
			} else {
				e.root = root
			}
			return nil
		}},
		pureWith("_lx_edited", func(_, e any) any { return deletePaths(e.(*edit).root, e.(*edit).dropped) }),
		pureWith("delpaths", deletePaths),
		{"_lx_set", 3, func(_ *session, _ any, args []any) any { return args[0].(*edit).setPath(args[1], args[2]) }},
		{"setpath", 2, func(s *session, input any, args []any) any {
			return (&edit{session: s, root: input}).setPath(args[0], args[1])
		}},
	}
}

func orError(value any, err error) any {
	if err != nil {
		return err
	}
	return value
}

func address(container any) uintptr { return reflect.ValueOf(container).Pointer() }

func (e *edit) owns(value any) bool {
	switch value.(type) {
	case object, []any:
		return e.owned[address(value)] != nil
	}
	return false
}

func (e *edit) own(container any) {
	if e.owned == nil {
		e.owned = map[uintptr]any{}
	}
	e.owned[address(container)] = container
}

// resume starts another update of a reduce. If the state is what the last one made, it is still ours.
func (e *edit) resume(state any) *edit {
	if e.root, e.dropped = state, nil; !e.owns(state) {
		e.owned = nil
	}
	return e
}

// resumeTop is for an update whose operand may hold parts of the state. A part of an array may be a slice of it.
func (e *edit) resumeTop(state any) *edit {
	_, isObject := state.(object)
	ours := isObject && e.owns(state)
	if e.root, e.owned, e.dropped = state, nil, nil; ours {
		e.own(state)
	}
	return e
}

// absorb is root + members, for a root that is an object.
func (e *edit) absorb(members object) object {
	total := e.writable(e.root.(object))
	for _, key := range keysOf(members) {
		put(total, key.(string), members[key.(string)])
	}
	return total
}

func (e *edit) writable(o object) object {
	if !e.owns(o) {
		o = copyOf(o)
		e.own(o)
	}
	return o
}

// read hands a part to the program, which may keep it, so copies within it are no longer ours.
func (e *edit) read(path []any) any {
	value := e.root
	for _, key := range path {
		if err := checkIndex(value, key); err != nil {
			return err
		}
		if _, isSlice := key.(object); isSlice {
			clear(e.owned)
		}
		value = child(value, key)
	}
	if e.owns(value) {
		clear(e.owned)
	}
	return value
}

// span is the elements that a key of an array stands for. An index may lie outside the array.
func span(key any, size int) (start, end int) {
	place := func(value any, round func(float64) float64, missing int) int {
		f, ok := toFloat(value)
		if !ok || math.IsNaN(f) {
			return missing
		}
		if f < 0 {
			f += float64(size)
		}
		return int(max(min(round(f), math.MaxInt32), -1))
	}
	if bounds, ok := key.(object); ok {
		start = max(min(place(bounds["start"], math.Floor, 0), size), 0)
		return start, max(min(place(bounds["end"], math.Ceil, size), size), start)
	}
	start = place(key, math.Floor, -1)
	return start, start + 1
}

// child takes a key that checkIndex has passed.
func child(container, key any) any {
	switch c := container.(type) {
	case object:
		return c[key.(string)]
	case []any:
		start, end := span(key, len(c))
		if _, isSlice := key.(object); isSlice {
			return c[start:end:end]
		} else if start >= 0 && start < len(c) {
			return c[start]
		}
	}
	return nil
}

func (e *edit) setPath(path, value any) any {
	keys, ok := path.([]any)
	if !ok {
		return errNotPath
	}
	return orError(e.set(e.root, keys, value))
}

func (e *edit) set(container any, path []any, value any) (any, error) {
	if len(path) == 0 {
		return value, nil
	}
	key := path[0]
	if err := checkIndex(container, key); err != nil {
		return nil, err
	}
	if _, isText := container.(string); isText || len(path) > maxDepth {
		return nil, errors.New("Cannot update field at object index of " + gojq.TypeOf(container))
	}
	_, isSlice := key.(object)
	if isSlice {
		clear(e.owned) // A slice has the address of its array.
	}
	value, err := e.set(child(container, key), path[1:], value)
	if err != nil {
		return nil, err
	}
	if name, ok := key.(string); ok {
		o, _ := container.(object)
		o = e.writable(o)
		put(o, name, value)
		return o, nil
	}
	items, _ := container.([]any)
	start, end := span(key, len(items))
	if !isSlice {
		return e.setElement(items, start, value)
	}
	if middle, ok := value.([]any); ok {
		return slices.Replace(append([]any{}, items...), start, end, middle...), nil
	}
	return nil, errors.New("A slice of an array can only be assigned another array")
}

func (e *edit) setElement(items []any, index int, value any) (any, error) {
	if index < 0 {
		return nil, errors.New("Out of bounds negative array index")
	}
	if !e.owns(items) {
		items = slices.Clone(items)
	}
	if index >= len(items) {
		e.afford(valueSize * index)
		items = append(items, make([]any, index+1-len(items))...)
	}
	e.own(items)
	items[index] = value
	return items, nil
}

func deletePaths(input, list any) any {
	items, ok := list.([]any)
	if !ok {
		return errors.New("Paths must be specified as an array")
	}
	paths := make([][]any, len(items))
	for i, item := range items {
		if paths[i], ok = item.([]any); !ok {
			return fmt.Errorf("%w, not %s", errNotPath, gojq.TypeOf(item))
		} else if len(paths[i]) > maxComparedDepth {
			return tooDeep()
		}
	}
	value, _, err := prune(input, paths)
	return orError(value, err)
}

// prune deletes all the paths at once, so that none shifts the place of another.
func prune(value any, paths [][]any) (rest any, kept bool, err error) {
	if slices.ContainsFunc(paths, func(path []any) bool { return len(path) == 0 }) {
		return nil, false, nil
	}
	if len(paths) == 0 || value == nil {
		return value, true, nil
	}
	below := map[any][][]any{}
	for _, path := range paths {
		if err := groupPath(below, value, path); err != nil {
			return nil, false, err
		}
	}
	var members builder
	items := []any{}
	for _, key := range keys(value, keysOf).([]any) {
		part, kept, err := prune(child(value, key), below[key])
		if name, isName := key.(string); err != nil {
			return nil, false, err
		} else if kept && isName {
			members.set(name, part)
		} else if kept {
			items = append(items, part)
		}
	}
	if _, isArray := value.([]any); isArray {
		return items, true, nil
	}
	return members.object(), true, nil
}

// groupPath files the rest of a path under each key of the container that its start stands for.
func groupPath(below map[any][][]any, container any, path []any) error {
	if err := checkIndex(container, path[0]); err != nil {
		return err
	}
	switch c := container.(type) {
	case object:
		below[path[0]] = append(below[path[0]], path[1:])
	case []any:
		start, end := span(path[0], len(c))
		if _, isSlice := path[0].(object); isSlice && len(path) > 1 {
			inner := map[any][][]any{}
			err := groupPath(inner, c[start:end], path[1:])
			for index, rests := range inner {
				below[start+index.(int)] = append(below[start+index.(int)], rests...)
			}
			return err
		}
		for i := max(start, 0); i < min(end, len(c)); i++ {
			below[i] = append(below[i], path[1:])
		}
	default:
		return errors.New("Cannot delete fields from " + gojq.TypeOf(container))
	}
	return nil
}
