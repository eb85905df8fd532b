package regex

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// rawByte+b is the character that stands for a byte b outside any UTF-8 sequence.
const rawByte = unicode.MaxRune + 1

// decode returns the character at the start of text, which is not empty.
func decode(text []byte, bytewise bool) (r rune, size int) {
	if text[0] < utf8.RuneSelf {
		return rune(text[0]), 1
	}
	if !bytewise {
		if r, size = utf8.DecodeRune(text); size > 1 {
			return r, size
		}
	}
	return rawByte + rune(text[0]), 1
}

// decodeLast returns the character at the end of text, which is not empty.
func decodeLast(text []byte, bytewise bool) (r rune, size int) {
	last := len(text) - 1
	if text[last] >= utf8.RuneSelf && !bytewise {
		if r, size = utf8.DecodeLastRune(text); size > 1 {
			return r, size
		}
	}
	return decode(text[last:], true)
}

func appendChar(text []byte, r rune) []byte {
	if r >= rawByte {
		return append(text, byte(r-rawByte))
	}
	return utf8.AppendRune(text, r)
}

type runeRange struct{ lo, hi rune }

// charSet is a set of characters. Beyond ASCII it keeps tests instead of
// tables, so that \w costs nothing to compile.
type charSet struct {
	ascii  byteSet
	ranges []runeRange
	tests  []func(rune) bool
	// folded and negated apply beyond ASCII only: ascii is already final.
	folded, negated bool
	// raw lets negation admit bytes that are not UTF-8.
	raw bool
}

func (s *charSet) has(r rune) bool {
	if r < utf8.RuneSelf {
		return s.ascii.has(byte(r))
	}
	return s.hasWide(r)
}

func (s *charSet) hasWide(r rune) bool {
	if r >= rawByte && s.negated && !s.raw {
		return false
	}
	listed := s.lists(r)
	if s.folded {
		for other := otherCase(r); other != r && !listed; other = otherCase(other) {
			listed = s.lists(other)
		}
	}
	return listed != s.negated
}

func (s *charSet) lists(r rune) bool {
	for _, span := range s.ranges {
		if span.lo <= r && r <= span.hi {
			return true
		}
	}
	return slices.ContainsFunc(s.tests, func(test func(rune) bool) bool { return test(r) })
}

// otherCase steps round the cases of r, never into or out of ASCII.
func otherCase(r rune) rune {
	other := unicode.SimpleFold(r)
	for (other < utf8.RuneSelf) != (r < utf8.RuneSelf) {
		other = unicode.SimpleFold(other)
	}
	return other
}

func sameLetter(a, b rune) bool {
	other := otherCase(a)
	for other != a && other != b {
		other = otherCase(other)
	}
	return other == b
}

func (s *charSet) addRange(lo, hi rune) {
	for ; lo <= hi && lo < utf8.RuneSelf; lo++ {
		s.ascii.add(byte(lo))
	}
	if lo <= hi {
		s.ranges = append(s.ranges, runeRange{lo, hi})
	}
}

// addClass adds the characters that pass test; beyond ASCII only if wide.
func (s *charSet) addClass(test func(rune) bool, wide bool) {
	for r := range rune(utf8.RuneSelf) {
		if test(r) {
			s.ascii.add(byte(r))
		}
	}
	if wide {
		s.tests = append(s.tests, test)
	}
}

func (s *charSet) addSet(other *charSet) {
	s.ascii.addAll(&other.ascii)
	if other.folded || other.negated {
		s.tests = append(s.tests, other.hasWide)
		return
	}
	s.ranges = append(s.ranges, other.ranges...)
	s.tests = append(s.tests, other.tests...)
}

// fold adds the other case of every member. It comes before negate.
func (s *charSet) fold() {
	const letters = 1<<26 - 1
	either := (s.ascii[1]>>('A'-64) | s.ascii[1]>>('a'-64)) & letters
	s.ascii[1] |= either<<('A'-64) | either<<('a'-64)
	s.folded = true
}

func (s *charSet) negate(raw bool) {
	s.ascii[0], s.ascii[1] = ^s.ascii[0], ^s.ascii[1]
	s.negated, s.raw = true, raw
}

func (s *charSet) onlyASCII() bool { return !s.negated && len(s.ranges) == 0 && len(s.tests) == 0 }

// edgeBytes returns the bytes that a member can begin or end with.
func (s *charSet) edgeBytes() byteSet {
	if s.onlyASCII() {
		return s.ascii
	}
	return byteSet{s.ascii[0], s.ascii[1], ^uint64(0), ^uint64(0)}
}
