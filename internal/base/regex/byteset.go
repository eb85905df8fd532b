package regex

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// byteSet is a set of bytes.
type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }
func (s *byteSet) add(b byte)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) remove(b byte)   { s[b>>6] &^= 1 << (b & 63) }

func (s *byteSet) addAll(other *byteSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *byteSet) count() int {
	return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) + bits.OnesCount64(s[2]) + bits.OnesCount64(s[3])
}

// members yields the bytes in order.
func (s *byteSet) members(yield func(byte) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(byte(64*i + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

func (s *byteSet) first() byte {
	for b := range s.members {
		return b
	}
	return 0
}

// odds estimates the share of a text's bytes that are in s.
func (s *byteSet) odds() float64 {
	sum, rest := 0.0, *s
	if s[2]&s[3] == ^uint64(0) {
		const beyondASCII = 0.35
		sum, rest[2], rest[3] = beyondASCII, 0, 0
	}
	for b := range rest.members {
		sum += byteOdds(b)
	}
	return min(sum, 1)
}

// byteOdds is a rough share of b in English and Chinese prose. Only speed depends on it.
func byteOdds(b byte) float64 {
	const lettersByUse = "etaoinsrlcdhumpfgbywvkxqjz"
	switch {
	case b == ' ':
		return 0.15
	case 'a' <= b && b <= 'z':
		return 0.14 / float64(strings.IndexByte(lettersByUse, b)+2)
	case 0xE4 <= b && b <= 0xE9:
		return 0.015
	case b == '-', b == '\n', b == '`', b == '.':
		return 0.015
	case b >= utf8.RuneSelf && !utf8.RuneStart(b), isDigit(rune(b)):
		return 0.004
	case ' ' < b && b <= '~':
		return 0.003
	}
	return 0.0005
}
