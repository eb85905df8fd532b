package awk

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// cell is a variable or an element: a scalar, an array, or not yet either.
type cell struct {
	value
	// array is set but not settled in an untyped cell that was passed to a
	// function, so that the caller sees it if the function makes it an array.
	array *array
}

func (c *cell) isArray() bool { return c.array != nil && c.array.settled }

// key is a subscript: a small natural number, or else text with index -1.
type key struct {
	text  string
	index int
	// loose says that, as the variable of a for loop, it compares as a number if it looks like one.
	loose bool
}

const maxIndex = math.MaxInt32

func textKey(s string) key {
	if s == "" || s[0]-'0' > 9 || len(s) > 10 || s[0] == '0' && len(s) > 1 {
		return key{text: s, index: -1}
	}
	index := 0
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return key{text: s, index: -1}
		}
		index = index*10 + int(s[i]-'0')
	}
	if index > maxIndex {
		index = -1
	}
	return key{text: s, index: index}
}

func (k key) String() string {
	if k.text == "" && k.index >= 0 {
		return strconv.Itoa(k.index)
	}
	return k.text
}

func (k key) value() value {
	if k.loose {
		return input(k.String())
	}
	return text(k.String())
}

// array is an associative array. A pointer to an element lasts until the next one is added.
type array struct {
	// dense holds the indices below its length, and sparse the rest.
	dense  []cell
	sparse map[int]*cell
	named  table
	count  int
	// allNamed says that the first key was text. Then numbers go in named too, and keep their turn.
	allNamed bool
	settled  bool
	// census is the last count of memory that saw the array.
	census int
}

func (a *array) find(k key) *cell {
	switch {
	case k.index < 0 || a.allNamed:
		return a.named.find(k.String())
	case k.index >= len(a.dense):
		return a.sparse[k.index]
	case a.dense[k.index].kind != kindAbsent:
		return &a.dense[k.index]
	}
	return nil
}

// add makes an element that find has not found.
func (a *array) add(k key) *cell {
	const slack = 16
	if a.count++; a.count == 1 {
		a.allNamed = k.index < 0
	}
	switch {
	case k.index < 0 || a.allNamed:
		return a.named.add(k.String(), k.loose)
	case k.index >= len(a.dense) && (len(a.sparse) > 0 || k.index > 2*a.count+slack):
		if a.sparse == nil {
			a.sparse = map[int]*cell{}
		}
		element := new(cell)
		a.sparse[k.index] = element
		return element
	case k.index >= cap(a.dense):
		a.dense = slices.Grow(a.dense, k.index+slack/2)
	}
	for len(a.dense) <= k.index {
		a.dense = append(a.dense, cell{value: value{kind: kindAbsent}})
	}
	a.dense[k.index].kind = kindUntyped
	return &a.dense[k.index]
}

func (a *array) remove(k key) {
	element := a.find(k)
	if element == nil {
		return
	}
	*element = cell{value: value{kind: kindAbsent}}
	a.count--
	if k.index >= 0 && !a.allNamed {
		delete(a.sparse, k.index)
	} else if a.named.count--; a.named.count == 0 {
		a.named = table{}
	}
}

// reset empties the array, and returns elements 1 to n for the caller to fill in whole.
func (a *array) reset(n int) []cell {
	const keptSpare = 256
	if cap(a.dense) <= n || cap(a.dense) > 2*n+keptSpare {
		a.dense = nil
	}
	dense := slices.Grow(a.dense[:0], n+1)[:n+1]
	if len(a.dense) > len(dense) {
		clear(a.dense[len(dense):])
	}
	dense[0] = cell{value: value{kind: kindAbsent}}
	a.dense, a.sparse, a.named, a.count, a.allNamed = dense, nil, table{}, n, false
	return dense[1:]
}

// keys lists the subscripts of named in the order in which they were added, then the numbers ascending.
func (a *array) keys() []key {
	keys := a.named.appendKeys(make([]key, 0, a.count))
	for i := range a.dense {
		if a.dense[i].kind != kindAbsent {
			keys = append(keys, key{index: i, loose: true})
		}
	}
	if len(a.sparse) > 0 {
		for _, i := range slices.Sorted(maps.Keys(a.sparse)) {
			keys = append(keys, key{index: i, loose: true})
		}
	}
	return keys
}
