package linediff

import (
	"math/bits"
	"slices"
	"sort"
)

// bandLimit is the widest band that bestCut may use on texts of this many lines.
// One pass over them then takes under a second, up to a million lines.
func bandLimit(lines int) int { return max(1<<14, int(min(1<<34/int64(lines+1), 1<<30))) }

// cut says where to divide two long texts, so that a[:i] is compared with b[:j] and a[i:] with b[j:].
func (m *matcher) cut(a, b []line) (i, j int) {
	if len(a) < len(b) {
		j, i = m.cut(b, a)
		return i, j
	}
	if j, ok := m.bestCut(a, b); ok || m.ctx.Err() != nil {
		return len(a) / 2, j
	}
	// A few lines in the same order may be chance, and are a worse guide than none.
	if chain := m.uniqueChain(a, b); len(chain) > 1+len(b)/16 {
		middle := chain[len(chain)/2]
		return int(middle.i), int(middle.j)
	}
	return passageCut(a, b)
}

// passageCut is for texts that repeat themselves. It cuts at a passage of a, the longer
// text, and at a copy of it in b. Failing that it halves both.
func passageCut(a, b []line) (i, j int) {
	const passageLines, tries = 16, 15
	surplus := len(a) - len(b)
	// A copy that deleting the surplus would bring into line costs nothing extra, so look there first.
	for _, reach := range []int{surplus/2 + len(b)/256, surplus/2 + len(b)/4} {
		for try := range tries {
			// The passages lie on each side of the middle in turn, further and further out.
			away := (try + 1) / 2 * len(a) / (tries + 1)
			if try%2 == 1 {
				away = -away
			}
			i := len(a)/2 + away
			if j, ok := nearestCopy(a[i:i+passageLines], b, i-surplus/2, reach); ok {
				return i, j
			}
		}
	}
	return len(a) / 2, len(b) / 2
}

// nearestCopy finds a passage in a text, at most reach lines from where it is expected.
func nearestCopy(passage, text []line, expected, reach int) (at int, ok bool) {
	sameID := func(x, y line) bool { return x.id == y.id }
	for distance := range reach + 1 {
		for _, at := range [...]int{expected + distance, expected - distance} {
			if at >= 0 && at+len(passage) <= len(text) && slices.EqualFunc(passage, text[at:at+len(passage)], sameID) {
				return at, true
			}
		}
	}
	return 0, false
}

// bestCut finds the place in b that a shortest edit pairs with the middle of a, the longer
// text: the one where the two halves keep most lines between them (Hirschberg, 1975).
//
// It only pairs lines whose positions are close, within a band, and widens the band until
// no edit outside it could be shorter. It fails if that takes more than maxBand.
func (m *matcher) bestCut(a, b []line) (j int, ok bool) {
	middle, surplus := len(a)/2, len(a)-len(b)
	for slack := 16; min(surplus+2*slack, len(b)) <= m.maxBand && m.ctx.Err() == nil; {
		before := m.gains(a[:middle], b, surplus+slack, slack)
		slices.Reverse(a[middle:])
		slices.Reverse(b)
		after := m.gains(a[middle:], b, surplus+slack, slack)
		slices.Reverse(a[middle:])
		slices.Reverse(b)

		first, last := max(middle-surplus-slack, 0), min(middle+slack, len(b))
		kept := before.count(first) + after.count(len(b)-first)
		best, mostKept := first, kept
		for j := first; j < last; j++ {
			kept += before.bit(j) - after.bit(len(b)-1-j)
			if kept > mostKept {
				best, mostKept = j+1, kept
			}
		}
		// An edit that leaves the band loses more than slack lines of b.
		lost := len(b) - mostKept
		if lost <= slack {
			return best, true
		}
		slack = min(4*slack, lost)
	}
	return 0, false
}

// gains has bit j set if a has more lines in common with b[:j+1] than with b[:j].
// A line of b is only paired with those of a from back lines before it to ahead lines after.
// It handles 64 lines of b in a step, by the bit-vector method of Crochemore and others (2001).
func (m *matcher) gains(a, b []line, ahead, back int) bitSet {
	result := make(bitSet, len(b)/64+1)
	carries := make([]uint8, len(a))
	for start := 0; start < min(len(b), len(a)+back) && m.ctx.Err() == nil; start += 64 {
		block := b[start:min(start+64, len(b))]
		for bit, l := range block {
			m.byID[l.id] |= 1 << bit
		}
		from, to := max(start-back, 0), min(start+64+ahead, len(a))
		result[start/64] = blockGains(a[from:to], m.byID, carries[from:to])
		m.unmark(block)
	}
	return result
}

// blockGains is one word of gains. equal says, by id, which lines of the block a line equals.
func blockGains(a []line, equal []uint64, carries []uint8) uint64 {
	unpaired := ^uint64(0)
	for i, l := range a {
		sum, carry := bits.Add64(unpaired, unpaired&equal[l.id], uint64(carries[i]))
		unpaired = sum | unpaired&^equal[l.id]
		carries[i] = uint8(carry)
	}
	return ^unpaired
}

type bitSet []uint64

func (s bitSet) bit(i int) int { return int(s[i/64] >> (i % 64) & 1) }

// count is how many of the first n bits are set.
func (s bitSet) count(n int) int {
	total := bits.OnesCount64(s[n/64] & (1<<(n%64) - 1))
	for _, word := range s[:n/64] {
		total += bits.OnesCount64(word)
	}
	return total
}

// link pairs a[i] with b[j]. previous is the link before it in its chain, or -1.
type link struct{ i, j, previous int32 }

// uniqueChain returns, last first, the longest series of lines that occur once in each text and in the same order.
func (m *matcher) uniqueChain(a, b []line) []link {
	// An entry counts the line in a in its high half, and in b in its low half.
	const onceInA, onceInB = 1 << 32, 1
	for _, l := range a {
		m.byID[l.id] += onceInA
	}
	for _, l := range b {
		m.byID[l.id] += onceInB
	}
	// Now it becomes the place in b, under a mark that no count reaches.
	const unique = 1 << 63
	for j, l := range b {
		if m.byID[l.id] == onceInA+onceInB {
			m.byID[l.id] = unique | uint64(j)
		}
	}
	var links []link
	// ends[n] is the link, earliest in b, that ends a chain with n links before it.
	var ends []int32
	for i, l := range a {
		if m.byID[l.id]&unique == 0 {
			continue
		}
		next := link{int32(i), int32(m.byID[l.id] &^ unique), -1}
		n := sort.Search(len(ends), func(n int) bool { return links[ends[n]].j > next.j })
		if n > 0 {
			next.previous = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n] = int32(len(links))
		links = append(links, next)
	}
	m.unmark(a)
	m.unmark(b)
	if len(ends) == 0 {
		return nil
	}
	chain := make([]link, 0, len(ends))
	for at := ends[len(ends)-1]; at >= 0; at = links[at].previous {
		chain = append(chain, links[at])
	}
	return chain
}
