package regex

import (
	"bytes"
	"math/bits"
)

const (
	// probes is how many bytes of each shape the vector scan tests.
	probes = 3
	// maxOdds is the rate of hits above which the DFA alone is faster.
	maxOdds = 0.03
	// fewShapes is as many as are quick to try one by one.
	fewShapes = 8
)

// scanner finds where a clue is met. It probes the rarest bytes at 32 positions
// at a time, and compares whole shapes only where those fit.
type scanner struct {
	// nibbles holds two tables for each probe, for the low and the high half of a
	// byte. Bit n%8 of an entry says that shape n admits that half.
	nibbles [probes][2][16]byte
	offsets [probes]int
	// admitting has bit n%64 set where shape n admits a byte at a probe. Unlike
	// nibbles, it tells dozens of shapes apart. It is nil where they are few.
	admitting *[probes][256]uint64
	shapes    clue
	// shortest is the length of the shortest shape. Every offset is below it.
	shortest int
	// rare is the bytes that any shape admits at the first offset.
	rare byteSet
}

// newScanner returns nil if the clue is too common to be worth a scan.
func newScanner(c clue) *scanner {
	s := &scanner{shapes: c, shortest: maxShapeBytes}
	for _, shape := range c {
		s.shortest = min(s.shortest, len(shape))
	}
	if s.shortest == 0 || s.chooseProbes() > maxOdds && (len(c) > 1 || c[0][s.offsets[0]].count() > 2) {
		return nil
	}
	if len(c) > fewShapes {
		s.admitting = new([probes][256]uint64)
	}
	for n, shape := range c {
		s.rare.addAll(&shape[s.offsets[0]])
		for probe, offset := range s.offsets {
			for b := range shape[offset].members {
				if s.admitting != nil {
					s.admitting[probe][b] |= 1 << (n % 64)
				}
				s.nibbles[probe][0][b&15] |= 1 << (n % 8)
				s.nibbles[probe][1][b>>4] |= 1 << (n % 8)
			}
		}
	}
	return s
}

// chooseProbes picks the offsets that rule out most, and returns the odds of a hit.
func (s *scanner) chooseProbes() (least float64) {
	const reach = 16
	var passing [maxShapes + 1]float64
	for n := range s.shapes {
		passing[n] = 1
	}
	var taken [reach]bool
	for probe := range min(probes, s.shortest) {
		best := -1
		for offset := range min(reach, s.shortest) {
			odds := 0.0
			for n, shape := range s.shapes {
				odds += passing[n] * shape[offset].odds()
			}
			if !taken[offset] && (best < 0 || odds <= least) {
				best, least = offset, odds
			}
		}
		s.offsets[probe], taken[best] = best, true
		for n, shape := range s.shapes {
			passing[n] *= shape[best].odds()
		}
	}
	return least
}

// fits reports whether text, which is no shorter than the shortest shape, begins with one.
func (s *scanner) fits(text []byte) bool {
	likely := uint64(1)<<len(s.shapes) - 1
	if a := s.admitting; a != nil {
		likely = a[0][text[s.offsets[0]]] & a[1][text[s.offsets[1]]] & a[2][text[s.offsets[2]]]
	}
	for ; likely != 0; likely &= likely - 1 {
		for n := bits.TrailingZeros64(likely); n < len(s.shapes); n += 64 {
			if s.shapes[n].begins(text) {
				return true
			}
		}
	}
	return false
}

func (s shape) begins(text []byte) bool {
	if len(s) > len(text) {
		return false
	}
	for i := range s {
		if !s[i].has(text[i]) {
			return false
		}
	}
	return true
}

// findPortably returns the first position at or after from where a shape fits, or -1.
func (s *scanner) findPortably(text []byte, from int) int {
	last := len(text) - s.shortest
	if from > last {
		return -1
	}
	probed := text[s.offsets[0]:][:last+1]
	single, only := s.rare.count() == 1, s.rare.first()
	for pos := from; pos < len(probed); pos++ {
		if single {
			skip := bytes.IndexByte(probed[pos:], only)
			if skip < 0 {
				break
			}
			pos += skip
		}
		if s.rare.has(probed[pos]) && s.fits(text[pos:]) {
			return pos
		}
	}
	return -1
}
