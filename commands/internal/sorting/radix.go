package sorting

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sync"
)

// record is a string in a shared buffer. It holds no pointer, so the collector never scans a list of them.
type record struct {
	// prefix caches the next prefixBytes of the string, then how many bytes are left, up to one more than that.
	prefix     uint64
	start, end uint32
}

const (
	prefixBytes = 7
	// recordCost is the memory for a record and its place in the scratch list.
	recordCost = 32
	// fewRecords are sorted by insertion, and manyRecords are worth a goroutine.
	fewRecords  = 32
	manyRecords = 8 << 10
)

func prefixOf(data []byte, start, end uint32) uint64 {
	var word uint64
	if int(start)+8 <= len(data) {
		word = binary.BigEndian.Uint64(data[start:])
	} else {
		var padded [8]byte
		copy(padded[:], data[start:])
		word = binary.BigEndian.Uint64(padded[:])
	}
	left := uint64(end - start)
	return word&^(^uint64(0)>>(8*min(left, prefixBytes))) | min(left, prefixBytes+1)
}

func newRecord(data []byte, start, end int) record {
	return record{prefixOf(data, uint32(start), uint32(end)), uint32(start), uint32(end)}
}

func (r record) in(data []byte) []byte { return data[r.start:r.end] }

func (r record) goesOn() bool { return uint8(r.prefix) > prefixBytes }

// radixSorter is a stable sort from the most significant bits down.
type radixSorter struct {
	data    []byte
	workers sync.WaitGroup
}

// sortRecords puts records in byte order, keeping equal ones as they are. scratch is as long as records.
func sortRecords(data []byte, records, scratch []record) {
	sorter := radixSorter{data: data}
	sorter.sort(records, scratch, 0)
	sorter.workers.Wait()
}

// sort orders records whose strings agree on their first depth bytes.
func (s *radixSorter) sort(records, scratch []record, depth uint32) {
	for len(records) > fewRecords {
		var differing uint64
		first := records[0].prefix
		for i := range records {
			differing |= records[i].prefix ^ first
		}
		if differing != 0 {
			s.distribute(records, scratch, depth, uint(max(bits.Len64(differing)-8, 0)))
			return
		}
		if !records[0].goesOn() {
			return
		}
		depth += prefixBytes
		for i := range records {
			r := &records[i]
			r.prefix = prefixOf(s.data, r.start+depth, r.end)
		}
	}
	s.insertionSort(records, depth+prefixBytes)
}

// distribute orders records by the eight bits of their prefixes at shift, and then sorts each bucket.
func (s *radixSorter) distribute(records, scratch []record, depth uint32, shift uint) {
	var next [256]uint32
	shift &= 63
	for i := range records {
		next[uint8(records[i].prefix>>shift)]++
	}
	total := uint32(0)
	for bucket, size := range &next {
		next[bucket] = total
		total += size
	}
	for _, r := range records {
		bucket := uint8(r.prefix >> shift)
		scratch[next[bucket]] = r
		next[bucket]++
	}
	copy(records, scratch)
	start := uint32(0)
	for _, end := range &next {
		if size := end - start; size >= manyRecords {
			bucket, room := records[start:end], scratch[start:end]
			s.workers.Go(func() { s.sort(bucket, room, depth) })
		} else if size > 1 {
			s.sort(records[start:end], scratch[start:end], depth)
		}
		start = end
	}
}

// insertionSort looks past the prefixes, from byte rest on, only where they are equal.
func (s *radixSorter) insertionSort(records []record, rest uint32) {
	for i := 1; i < len(records); i++ {
		moving, place := records[i], i
		for ; place > 0; place-- {
			before := records[place-1]
			if before.prefix < moving.prefix || before.prefix == moving.prefix &&
				(!moving.goesOn() || bytes.Compare(s.data[before.start+rest:before.end], s.data[moving.start+rest:moving.end]) <= 0) {
				break
			}
			records[place] = before
		}
		records[place] = moving
	}
}
