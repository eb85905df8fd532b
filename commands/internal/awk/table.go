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
	// count is the elements that are present.
	count int
}

type namedCell struct {
	cell
	name  string
	hash  uint32
	loose bool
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
	t.count++
	hash := t.hash(name)
	t.elements = append(t.elements, namedCell{name: strings.Clone(name), hash: hash, loose: loose})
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

func (t *table) appendKeys(keys []key) []key {
	for i := range t.elements {
		if element := &t.elements[i]; element.kind != kindAbsent {
			keys = append(keys, key{text: element.name, index: textKey(element.name).index, loose: element.loose})
		}
	}
	return keys
}
