// Package concat makes s = s + more take linear time over a loop, for the
// interpreters whose values are plain strings.
package concat

import (
	"maps"
	"slices"
	"unsafe"
	"weak"
)

// Joiner remembers the room that it left after each long string that it made.
// It keeps none of them alive. The zero value is ready, for one goroutine.
type Joiner struct {
	// Charge, if set, is told of memory before it is taken.
	Charge func(size int)

	buffers map[uintptr]*buffer
	sweepAt int
}

type buffer struct {
	// start tells the buffer from a later one at the same address.
	start      weak.Pointer[byte]
	used, size int
}

// Join returns head + tail. If head is all that one of the buffers holds, tail
// goes after it, into bytes that no string covers yet.
func (j *Joiner) Join(head, tail string) string {
	const long = 512
	if tail == "" {
		return head
	} else if len(head) < long {
		j.charge(len(head) + len(tail))
		return head + tail
	}
	start, length := unsafe.StringData(head), len(head)+len(tail)
	b := j.buffers[address(start)]
	if b == nil || b.used != len(head) || b.size < length || b.start.Value() != start {
		j.charge(length)
		room := append(slices.Grow([]byte(nil), length+length/4), head...)
		start = &room[0]
		b = j.add(start, cap(room))
	}
	copy(unsafe.Slice(start, b.size)[len(head):], tail)
	b.used = length
	return unsafe.String(start, length)
}

func (j *Joiner) charge(size int) {
	if j.Charge != nil {
		j.Charge(size)
	}
}

func (j *Joiner) add(start *byte, size int) *buffer {
	if j.buffers == nil {
		j.buffers = map[uintptr]*buffer{}
	}
	if len(j.buffers) > j.sweepAt {
		maps.DeleteFunc(j.buffers, func(_ uintptr, b *buffer) bool { return b.start.Value() == nil })
		j.sweepAt = 2*len(j.buffers) + 64
	}
	b := &buffer{start: weak.Make(start), size: size}
	j.buffers[address(start)] = b
	return b
}

func address(p *byte) uintptr { return uintptr(unsafe.Pointer(p)) }
