package awk

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
)

// table holds an array's elements that are keyed by text, in the order in which
// they were added. Unlike a map, it allocates nothing for an element but its
// name, and grows without hashing the names again.
type table struct {
	// elements keeps the removed ones, as absent, until the table is rebuilt.
	elements []namedCell
	// slots is probed linearly. It is at most half full, and its length is a power of two.
	slots []slot
	seed  maphash.Seed
	// count is the elements that are present, and level how often gawk's table would have grown.
	count int
	level uint8
}

type namedCell struct {
	cell
	name  string
	hash  uint32
	loose bool
	// level is the table's when the element was added.
	level uint8
}

// slot has an element's position counted from 1, or 0 if it is free.
type slot struct{ hash, position uint32 }

// probe returns the slot of name, or else the one that it should take.
func (t *table) probe(name string, hash uint32) *slot {
	for i := hash; ; i++ {
		s := &t.slots[i&uint32(len(t.slots)-1)]
		if s.position == 0 || s.hash == hash && t.elements[s.position-1].name == name {
			return s
		}
	}
}

func (t *table) hash(name string) uint32 { return uint32(maphash.String(t.seed, name)) }

func (t *table) find(name string) *cell {
	if t.slots == nil {
		return nil
	}
	if s := t.probe(name, t.hash(name)); s.position != 0 && t.elements[s.position-1].kind != kindAbsent {
		return &t.elements[s.position-1].cell
	}
	return nil
}

// add makes an element that find has not found.
func (t *table) add(name string, loose bool) *cell {
	if len(t.elements) == len(t.slots)/2 {
		t.rebuild()
	}
	if t.count++; int(t.level)+1 < len(chainCounts) && t.count/int(chainCounts[t.level]) > 2 {
		t.level++
	}
	hash := t.hash(name)
	t.elements = append(t.elements, namedCell{name: strings.Clone(name), hash: hash, loose: loose, level: t.level})
	*t.probe(name, hash) = slot{hash, uint32(len(t.elements))}
	return &t.elements[len(t.elements)-1].cell
}

func isRemoved(element namedCell) bool { return element.kind == kindAbsent }

func (t *table) rebuild() {
	if t.slots == nil {
		t.seed = maphash.MakeSeed()
	}
	live := slices.DeleteFunc(t.elements, isRemoved)
	room := 1 << bits.Len(uint(len(live)*3/2+2))
	t.elements, t.slots = append(make([]namedCell, 0, room), live...), make([]slot, 2*room)
	for i := range live {
		*t.probe(live[i].name, live[i].hash) = slot{live[i].hash, uint32(i + 1)}
	}
}

// chainCounts is the sizes of table that explain the orders that gawk prints.
var chainCounts = [...]uint32{13, 127, 1021, 8191, 16381, 32749, 65497, 131101, 262147, 524309, 1048583}

// appendKeys replays the insertions into a chained table like gawk's, and reads that out.
// No program should lean on the order, but people compare outputs.
func (t *table) appendKeys(keys []key) []key {
	if t.slots == nil {
		return keys
	}
	// Chains hold positions counted from 1, and end with 0.
	next, hashes := make([]int, len(t.elements)+1), make([]uint32, len(t.elements)+1)
	level, buckets := uint8(0), make([]int, chainCounts[0])
	push := func(position int) {
		bucket := &buckets[hashes[position]%chainCounts[level]]
		next[position], *bucket = *bucket, position
	}
	walk := func(buckets []int, visit func(position int)) {
		for _, position := range buckets {
			for position != 0 {
				following := next[position]
				visit(position)
				position = following
			}
		}
	}
	growTo := func(wanted uint8) {
		for level < wanted {
			old := buckets
			level, buckets = level+1, make([]int, chainCounts[level+1])
			walk(old, push)
		}
	}
	for i, element := range t.elements {
		if !isRemoved(element) {
			growTo(element.level)
			hashes[i+1] = sdbm(element.name)
			push(i + 1)
		}
	}
	growTo(t.level)
	walk(buckets, func(position int) {
		k := textKey(t.elements[position-1].name)
		k.loose = t.elements[position-1].loose
		keys = append(keys, k)
	})
	return keys
}

func sdbm(s string) (hash uint32) {
	for i := range len(s) {
		hash = hash*65599 + uint32(int8(s[i]))
	}
	return hash
}
