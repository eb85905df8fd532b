package awk

import (
	"cmp"
	"slices"
	"strings"
)

// entry is an element being sorted.
type entry struct {
	key  key
	name string
	cell
	// amount is the value as a number, which is costly to work out at each comparison.
	amount   float64
	isNumber bool
}

// loopKeys lists the keys in the order that PROCINFO["sorted_in"] asks for.
func (m *machine) loopKeys(a *array) []key {
	how := m.procinfo.find(textKey("sorted_in"))
	if how == nil || how.text == "" {
		return a.keys()
	}
	keys := make([]key, 0, a.count)
	for _, entry := range m.sorted(a, how.text) {
		keys = append(keys, entry.key)
	}
	return keys
}

func (m *machine) sorted(a *array, how string) []*entry {
	m.charge(elementBytes * a.count)
	entries, sorted := make([]entry, a.count), make([]*entry, a.count)
	for i, k := range a.keys() {
		e := &entries[i]
		e.key, e.name, e.cell = k, k.String(), *a.find(k)
		_, e.isNumber = e.numeric()
		e.amount, sorted[i] = e.toNumber(), e
	}
	switch {
	case how == "@unsorted":
	case strings.HasPrefix(how, "@"):
		slices.SortFunc(sorted, m.namedOrder(how))
	default:
		slices.SortStableFunc(sorted, m.userOrder(how))
	}
	return sorted
}

// namedOrder reads a name such as @val_num_desc.
func (m *machine) namedOrder(how string) func(a, b *entry) int {
	criterion, direction := strings.TrimSuffix(how, "_asc"), 1
	if ascending, reversed := strings.CutSuffix(how, "_desc"); reversed {
		criterion, direction = ascending, -1
	}
	byText := func(a, b *entry) int { return m.compareTexts(m.toText(a.value), m.toText(b.value)) }
	var first func(a, b *entry) int
	switch criterion {
	case "@ind_str":
		first = func(a, b *entry) int { return m.compareTexts(a.name, b.name) }
	case "@ind_num":
		first = func(a, b *entry) int { return cmp.Compare(textToNumber(a.name), textToNumber(b.name)) }
	case "@val_str":
		first = scalarsFirst(byText)
	case "@val_num":
		first = scalarsFirst(func(a, b *entry) int {
			if order := cmp.Compare(a.amount, b.amount); order != 0 || a.kind == kindNumber && b.kind == kindNumber {
				return order
			}
			return byText(a, b)
		})
	case "@val_type":
		first = scalarsFirst(func(a, b *entry) int {
			if a.isNumber && b.isNumber {
				return cmp.Compare(a.amount, b.amount)
			} else if a.isNumber != b.isNumber {
				return int(truth(b.isNumber) - truth(a.isNumber))
			}
			return byText(a, b)
		})
	}
	if first == nil || criterion == how {
		m.fatalf("sort comparison function `%s' is not defined", how)
	}
	return func(a, b *entry) int {
		m.checkpoint()
		if order := first(a, b); order != 0 {
			return direction * order
		}
		return direction * strings.Compare(a.name, b.name)
	}
}

func scalarsFirst(compare func(a, b *entry) int) func(a, b *entry) int {
	return func(a, b *entry) int {
		if a.isArray() || b.isArray() {
			return int(truth(a.isArray()) - truth(b.isArray()))
		}
		return compare(a, b)
	}
}

func (m *machine) userOrder(name string) func(a, b *entry) int {
	f := m.functions[name]
	if f == nil {
		m.fatalf("sort comparison function `%s' is not defined", name)
	}
	return func(a, b *entry) int {
		frame := m.enter(f)
		copy(frame, []cell{{value: text(a.name)}, a.cell, {value: text(b.name)}, b.cell})
		return cmp.Compare(m.invoke(f, frame).toNumber(), 0)
	}
}

// sortInto is asort, or asorti if it keeps the indices.
func (m *machine) sortInto(source, destination *array, how string, indices bool) int {
	entries := m.sorted(source, how)
	elements := destination.reset(len(entries))
	for i, entry := range entries {
		if elements[i] = entry.cell; indices {
			elements[i] = cell{value: text(entry.name)}
		}
	}
	return len(entries)
}
