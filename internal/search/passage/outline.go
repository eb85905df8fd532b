package passage

import (
	"bytes"
	"encoding/binary"
)

// Outline is [Split]'s result in a few bytes, so that a passage of a long page can be shown without parsing the page.
//
// Each passage is varints: its Start less the End before, Body less Start, End less
// Body, how many headings of its trail it shares with the one before, and how many follow.
// Each of those is its length, and then 1 plus its offset from Start, or else 0 and its bytes.
type Outline []byte

// NewOutline sums up the passages of a text.
func NewOutline(text []byte, passages []Passage) (o Outline) {
	put := func(numbers ...int) {
		for _, n := range numbers {
			o = binary.AppendVarint(o, int64(n))
		}
	}
	var last Passage
	for _, p := range passages {
		shared := 0
		for shared < min(len(p.Trail), len(last.Trail)) && p.Trail[shared] == last.Trail[shared] {
			shared++
		}
		put(p.Start-last.End, p.Body-p.Start, p.End-p.Body, shared, len(p.Trail)-shared)
		for _, heading := range p.Trail[shared:] {
			at := bytes.Index(text[p.Start:p.Body], []byte(heading))
			put(len(heading), 1+at)
			if at < 0 {
				o = append(o, heading...)
			}
		}
		last = p
	}
	return o
}

// Passage returns the bounds and the trail of one passage of the very text that the outline was made of.
func (o Outline) Passage(text []byte, place int) (p Passage, ok bool) {
	next := func() int {
		n, size := binary.Varint(o)
		o = o[size:]
		return int(n)
	}
	var trail [][]byte
	for range place + 1 {
		if len(o) == 0 {
			return Passage{}, false
		}
		p.Start = p.End + next()
		p.Body = p.Start + next()
		p.End = p.Body + next()
		trail = trail[:next()]
		for range next() {
			length := next()
			if at := next(); at > 0 {
				trail = append(trail, text[p.Start+at-1:][:length])
			} else {
				trail, o = append(trail, o[:length]), o[length:]
			}
		}
	}
	for _, heading := range trail {
		p.Trail = append(p.Trail, string(heading))
	}
	return p, true
}
