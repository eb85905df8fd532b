package regex

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

const vectorSize = 32

// probeAVX2 tests the positions from pos on, 32 at a time, while pos <= last. It
// returns the first block with a hit and a bit for each hit, or a pos past last and no bits.
//
//go:noescape
func probeAVX2(s *scanner, text *byte, pos, last int) (block int, hits uint32)

// find returns the first position at or after from where a shape fits, or -1.
func (s *scanner) find(text []byte, from int) int {
	// last is where the final block starts, so that no probe reads past the text.
	last := len(text) - s.shortest + 1 - vectorSize
	if last < 0 || !cpu.X86.HasAVX2 {
		return s.findPortably(text, from)
	}
	for from < last+vectorSize {
		block, hits := probeAVX2(s, &text[0], min(from, last), last)
		if hits == 0 {
			from = block
			continue
		}
		for ; hits != 0; hits &= hits - 1 {
			if pos := block + bits.TrailingZeros32(hits); pos >= from && s.fits(text[pos:]) {
				return pos
			}
		}
		from = block + vectorSize
	}
	return -1
}
