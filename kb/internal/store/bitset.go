package store

import "math/bits"

// bitset is a set of the numbers below size.
type bitset struct {
	words []uint64
	size  int
}

func newBitset(size int, full bool) bitset {
	set := bitset{make([]uint64, size/64+1), size}
	if full {
		for i := range set.words {
			set.words[i] = ^uint64(0)
		}
		set.words[size/64] = 1<<(size%64) - 1
	}
	return set
}

func (b bitset) add(n int)      { b.words[n>>6] |= 1 << (n & 63) }
func (b bitset) has(n int) bool { return b.words[n>>6]&(1<<(n&63)) != 0 }

// all yields the numbers in order.
func (b bitset) all(yield func(int) bool) {
	for i, word := range b.words {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (b bitset) count() (n int) {
	for _, word := range b.words {
		n += bits.OnesCount64(word)
	}
	return n
}

// unite and intersect take a set of the same size.
func (b bitset) unite(other bitset) {
	for i, word := range other.words {
		b.words[i] |= word
	}
}

func (b bitset) intersect(other bitset) {
	for i, word := range other.words {
		b.words[i] &= word
	}
}

// append adds other's numbers, raised by b's size.
func (b *bitset) append(other bitset) {
	first, shift := b.size/64, b.size%64
	b.size += other.size
	b.words = append(b.words, make([]uint64, b.size/64+2-len(b.words))...)
	for i, word := range other.words {
		b.words[first+i] |= word << shift
		b.words[first+i+1] |= word >> (64 - shift)
	}
}
