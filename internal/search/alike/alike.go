// Package alike finds the texts that are near copies of others.
//
// A text is the set of its phrases, each three words in a row. Case, punctuation
// and markup do not count, and a Chinese character is a word. Two texts are as alike
// as the share of their phrases that both have.
//
// Nothing is sampled, so no match is missed. Texts that share most of their phrases
// must share one of their rarest, and only those that do are compared.
package alike

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"lx/internal/base/worddiff"
)

// Text is one that has been read.
type Text struct {
	// phrases has each one's hash once, and sum stands for the whole set.
	phrases []uint32
	sum     uint64
}

// mix spreads every bit of a number over the upper half of the result.
func mix(x uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15 // 2^64 over the golden ratio.
	return (x ^ x>>32) * odd
}

// set holds hashes other than 0.
type set []uint32

func (s *set) reset(count int) {
	size := 1 << bits.Len(uint(2*count))
	*s = slices.Grow((*s)[:0], size)[:size]
	clear(*s)
}

// slot is where a hash is, or would go.
func (s set) slot(hash uint32) *uint32 {
	at := int(hash) & (len(s) - 1)
	for s[at] != 0 && s[at] != hash {
		at = (at + 1) & (len(s) - 1)
	}
	return &s[at]
}

type scratch struct {
	words []uint64
	seen  set
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// appendWords appends the hash of each.
func appendWords(words []uint64, text []byte) []uint64 {
	word := uint64(0)
	for at := 0; at <= len(text); {
		r, size := ' ', 1
		if at < len(text) {
			if r = rune(text[at]); r >= utf8.RuneSelf {
				r, size = utf8.DecodeRune(text[at:])
			}
		}
		at += size
		switch isUnspaced := r >= utf8.RuneSelf && worddiff.IsUnspaced(r); {
		case r|' ' >= 'a' && r|' ' <= 'z' || r >= '0' && r <= '9':
			word = mix(word + uint64(r|' '))
		case r >= utf8.RuneSelf && !isUnspaced && unicode.In(r, unicode.L, unicode.N, unicode.M):
			word = mix(word + uint64(unicode.ToLower(r)))
		default:
			if word != 0 {
				words, word = append(words, word), 0
			}
			if isUnspaced && (r >= '一' && r <= '鿿' || unicode.IsLetter(r)) {
				words = append(words, mix(uint64(r)))
			}
		}
	}
	return words
}

// Read may be called from many goroutines, and does not keep text.
func Read(text []byte) (t Text) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	// Blanks go before the first word, so that a text of one or two has phrases too.
	s.words = appendWords(append(s.words[:0], 0, 0), norm.NFC.Bytes(text))
	s.seen.reset(len(s.words))
	t.phrases = make([]uint32, 0, len(s.words)-2)
	for w := s.words; len(w) >= 3; w = w[1:] {
		phrase := mix(mix(mix(w[0])+w[1]) + w[2])
		hash := max(uint32(phrase>>32), 1)
		if slot := s.seen.slot(hash); *slot == 0 {
			*slot, t.phrases, t.sum = hash, append(t.phrases, hash), t.sum+phrase
		}
	}
	return t
}

// Match is two texts, by the order in which they were added.
type Match struct{ Earlier, Later, Percent int }

// Collection is some texts. Its zero value is empty.
type Collection struct {
	// texts has no phrases for one that equals an earlier one. Those are in equal.
	texts   [][]uint32
	equal   []Match
	bySum   map[uint64]int
	phrases int
}

// Add returns about how many more bytes the collection and its search take.
func (c *Collection) Add(t Text) int {
	const perText, perPhrase = 100, 10
	if c.bySum == nil {
		c.bySum = map[uint64]int{}
	}
	if first, ok := c.bySum[t.sum]; ok && len(t.phrases) > 0 {
		c.equal, t.phrases = append(c.equal, Match{first, len(c.texts), 100}), nil
	} else {
		c.bySum[t.sum] = len(c.texts)
	}
	c.texts, c.phrases = append(c.texts, t.phrases), c.phrases+len(t.phrases)
	return perText + perPhrase*len(t.phrases)
}

// enoughMatches is how many are found for one text. More would cost the square of the size of a family of copies.
const enoughMatches = 16

// Matches returns pairs that are at least some percent alike, among which is every text that has such a match.
// A family of copies gives about one pair for each. It calls step now and then.
func (c *Collection) Matches(least int, step func()) []Match {
	counts := c.counts()
	matches := slices.Clone(c.equal)
	holders := map[uint32][]int32{}
	tried, matched := make([]int, len(c.texts)), make([]bool, len(c.texts))
	var own set
	var keys []uint64
	for later, phrases := range c.texts {
		step()
		if keys = rarest(keys[:0], phrases, counts, least); len(keys) == 0 {
			continue
		}
		own.reset(len(phrases))
		for _, hash := range phrases {
			*own.slot(hash) = hash
		}
		var found []Match
		for _, key := range keys {
			for _, holder := range holders[uint32(key)] {
				earlier := int(holder)
				if tried[earlier] == later+1 || len(found) >= enoughMatches && matched[earlier] {
					continue
				}
				tried[earlier] = later + 1
				if percent := likeness(own, len(phrases), c.texts[earlier], least); percent >= least {
					found = append(found, Match{earlier, later, percent})
				}
			}
			holders[uint32(key)] = append(holders[uint32(key)], int32(later))
		}
		slices.SortFunc(found, func(a, b Match) int { return (b.Percent-a.Percent)*len(c.texts) + a.Earlier - b.Earlier })
		for i, m := range found {
			if i == 0 || !matched[m.Earlier] {
				matches, matched[m.Earlier], matched[later] = append(matches, m), true, true
			}
		}
	}
	return matches
}

// counts says, by the end of a phrase's hash, how many texts have it at most.
func (c *Collection) counts() []uint8 {
	counts := make([]uint8, 1<<bits.Len(uint(2*c.phrases)))
	for _, phrases := range c.texts {
		for _, hash := range phrases {
			if count := &counts[int(hash)&(len(counts)-1)]; *count < math.MaxUint8 {
				*count++
			}
		}
	}
	return counts
}

// rarest appends the phrases of which any match must have one, each below its count. It leaves out those that no other text has.
func rarest(keys []uint64, phrases []uint32, counts []uint8, least int) []uint64 {
	// A match shares fewest phrases when it has no others.
	fewestShared := (len(phrases)*least + 200 - least - 1) / (200 - least)
	for _, hash := range phrases {
		if count := counts[int(hash)&(len(counts)-1)]; count > 1 {
			keys = append(keys, uint64(count)<<32|uint64(hash))
		}
	}
	if len(keys) < max(fewestShared, 1) {
		return keys[:0]
	}
	slices.Sort(keys)
	return keys[:len(keys)-fewestShared+1]
}

// likeness is in percent, or 0 as soon as it cannot reach least.
func likeness(own set, size int, other []uint32, least int) int {
	needed := (least*(size+len(other)) + 199) / 200
	if needed > size {
		return 0
	}
	shared := len(other)
	for _, hash := range other {
		if *own.slot(hash) == 0 {
			shared--
		}
		if shared < needed {
			return 0
		}
	}
	return 200 * shared / (size + len(other))
}
