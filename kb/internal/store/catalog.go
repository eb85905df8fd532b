package store

import (
	"iter"
	"math/bits"
)

// catalog is the records that have left the log, and the segments that hold their texts.
// A nil catalog is an empty one.
type catalog struct {
	file           *checkedFile
	records, slots span
	segments       []*segment
}

func openCatalog(file *checkedFile) (*catalog, bool) {
	all := file.all()
	footer, ok := all.read(all.len()-4, all.len())
	if !ok {
		return nil, false
	}
	end := all.len() - 4
	start := end - 4*u32(footer, 0)
	return &catalog{file: file, records: all.cut(0, start), slots: all.cut(start, end)}, true
}

// intact is false from the moment that any damage is seen: with one record
// missing, such as a note that a text is outdated, no other can be trusted.
func (c *catalog) intact() bool { return c != nil && !c.file.damaged.Load() }

func (k key) hash() int {
	hash := uint32(2166136261) ^ uint32(k.kind)
	for i := range len(k.id) {
		hash = (hash ^ uint32(k.id[i])) * 16777619
	}
	return int(hash ^ hash>>15)
}

func (c *catalog) get(wanted key) (span, bool) {
	if !c.intact() {
		return span{}, false
	}
	mask := c.slots.len()/4 - 1
	for i := wanted.hash() & mask; ; i = (i + 1) & mask {
		slot, ok := c.slots.read(4*i, 4*i+4)
		if !ok || u32(slot, 0) == 0 {
			return span{}, false
		}
		k, id, value, _, ok := recordAt(c.records, u32(slot, 0)-1)
		if !ok || k == wanted.kind && string(id) == wanted.id {
			return value, ok
		}
	}
}

// all yields the records of one kind, up to any damage.
func (c *catalog) all(wanted kind) iter.Seq[record] {
	return func(yield func(record) bool) {
		for at := 0; c.intact() && at < c.records.len(); {
			k, id, value, next, ok := recordAt(c.records, at)
			at = next
			if !ok {
				return
			}
			if k != wanted {
				continue
			}
			if data, ok := value.bytes(); !ok || !yield(record{key{k, string(id)}, data}) {
				return
			}
		}
	}
}

// document finds a text by its number across the segments.
func (c *catalog) document(number int) (in *segment, local int) {
	for _, in = range c.segments {
		if number < in.count {
			break
		}
		number -= in.count
	}
	return in, number
}

func (c *catalog) text(number int) (Copy, bool) {
	segment, document := c.document(number)
	return segment.text(document)
}

// documentOf returns the number of the text that the catalog has for an id.
func (c *catalog) documentOf(id string) (int, bool) {
	value, _ := c.get(key{kindText, id})
	number, ok := value.read(stampSize, stampSize+4)
	if !ok {
		return 0, false
	}
	return u32(number, 0), true
}

func writeCatalog(name string, records iter.Seq[record]) error {
	return writeChecked(name, func(w *checkedWriter) {
		type placed struct{ hash, offset uint32 }
		var all []placed
		var head []byte
		for r := range records {
			all = append(all, placed{uint32(r.hash()), uint32(w.written)})
			head = r.appendHead(head[:0], len(r.value))
			w.write(head)
			w.write(r.value)
		}
		count := 1 << bits.Len(uint(len(all)*3/2))
		slots := make([]byte, 4*count)
		for _, r := range all {
			i := int(r.hash) & (count - 1)
			for u32(slots, i) != 0 {
				i = (i + 1) & (count - 1)
			}
			le.PutUint32(slots[4*i:], r.offset+1)
		}
		w.write(appendU32(slots, count))
	})
}
