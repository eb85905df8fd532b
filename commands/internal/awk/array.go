package awk

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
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

type namedCell struct {
	cell
	// serial says when it was added, which settles the order of a for loop.
	serial int
	loose  bool
}

// array is an associative array. A pointer to an element lasts until the next one is added.
type array struct {
	// dense holds the indices below its length, and sparse the rest.
	dense         []cell
	sparse        map[int]*cell
	named         map[string]*namedCell
	count, serial int
	// allNamed says that the first key was text. Then gawk hashes numbers as text too.
	allNamed bool
	settled  bool
	// census is the last count of memory that saw the array.
	census int
}

func (a *array) find(k key) *cell {
	switch {
	case k.index < 0 || a.allNamed:
		if element := a.named[k.String()]; element != nil {
			return &element.cell
		}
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
		if a.named == nil {
			a.named = map[string]*namedCell{}
		}
		element := &namedCell{serial: a.serial, loose: k.loose}
		a.serial++
		a.named[strings.Clone(k.String())] = element
		return &element.cell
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
	if k.index < 0 || a.allNamed {
		delete(a.named, k.String())
	} else {
		delete(a.sparse, k.index)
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
	a.dense, a.sparse, a.named, a.count, a.allNamed = dense, nil, nil, n, false
	return dense[1:]
}

// keys lists the subscripts in gawk's order: text as it hashes, then numbers ascending.
func (a *array) keys() []key {
	keys := a.appendNamedKeys(make([]key, 0, a.count))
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

// appendNamedKeys replays the insertions into a chained table like gawk's, and reads that out.
// No program should lean on the order, but people compare outputs.
func (a *array) appendNamedKeys(keys []key) []key {
	if len(a.named) == 0 {
		return keys
	}
	type link struct {
		key          key
		serial, next int
		hash         uint32
	}
	links := make([]link, 1, len(a.named)+1) // Link 0 ends a chain.
	for name, element := range a.named {
		k := textKey(name)
		k.loose = element.loose
		links = append(links, link{key: k, serial: element.serial, hash: sdbm(name)})
	}
	slices.SortFunc(links[1:], func(x, y link) int { return cmp.Compare(x.serial, y.serial) })
	sizes := []int{13, 127, 1021, 8191, 131071, 1048573, 8388593}
	buckets := make([]int, sizes[0])
	push := func(i int) {
		bucket := &buckets[int(links[i].hash)%len(buckets)]
		links[i].next, *bucket = *bucket, i
	}
	walk := func(buckets []int, visit func(int)) {
		for _, i := range buckets {
			for i != 0 {
				next := links[i].next
				visit(i)
				i = next
			}
		}
	}
	for i := 1; i < len(links); i++ {
		if old := buckets; i/len(old) > 2 && len(sizes) > 1 {
			sizes = sizes[1:]
			buckets = make([]int, sizes[0])
			walk(old, push)
		}
		push(i)
	}
	walk(buckets, func(i int) { keys = append(keys, links[i].key) })
	return keys
}

func sdbm(s string) (hash uint32) {
	for i := range len(s) {
		hash = hash*65599 + uint32(int8(s[i]))
	}
	return hash
}
