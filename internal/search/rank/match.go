package rank

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"lx/internal/search/words"
)

// An index does not say where in a passage its terms are. This file finds that out, for the few that are shown.

const (
	// nearnessShare is what two neighbouring words of the question add, for being near in a passage too.
	nearnessShare = 0.3
	// nearnessReach is how many words apart they may be.
	nearnessReach = 3
)

// Terms is a set of a question's terms. Near spellings come on top of MaxTerms.
type Terms [(MaxTerms + maxRespelt + 63) / 64]uint64

// Without returns the terms that another set lacks.
func (t Terms) Without(other Terms) Terms {
	for i := range t {
		t[i] &^= other[i]
	}
	return t
}

// matcher finds terms in a text. It serves one goroutine.
type matcher struct {
	scanner words.Scanner
	// worth has the most that each term is worth in any phrasing.
	worth []float64
	// firsts has the bytes that terms start with.
	firsts [256]bool
}

// match visits each term in a text, with its offset and the count of words before it.
func (s *Search) match(text []byte, visit func(term int, t words.Token, position int)) {
	m := &s.matcher
	if m.worth == nil {
		m.worth = make([]float64, len(s.terms))
		for _, sc := range s.scorers {
			for i, u := range sc.uses {
				m.worth[u.term] = max(m.worth[u.term], sc.worth[i])
				m.firsts[s.terms[u.term].text[0]] = true
			}
		}
	}
	for number, t := range s.terms {
		if t.kind == sign && bytes.Contains(text, []byte(t.text)) {
			visit(number, words.Token{Start: bytes.Index(text, []byte(t.text))}, 0)
		}
	}
	position := 0
	m.scanner.Scan(text, func(t words.Token) {
		if !t.Hidden && (t.Kind == words.Word || t.Kind == words.Pair) {
			position++
		}
		if !m.firsts[t.Text[0]] {
			return
		}
		if number, wanted := s.numbers[term{text: string(t.Term())}]; wanted {
			visit(number, t, position)
		}
		if t.Kind == words.Pair || t.Kind == words.Last {
			_, size := utf8.DecodeRune(t.Text)
			if number, wanted := s.numbers[term{string(t.Text[:size]), character}]; wanted {
				visit(number, t, position)
			}
		}
	})
}

// In returns the terms that a text holds, and those of them that a reader sees.
func (s *Search) In(text []byte) (all, seen Terms) {
	s.match(text, func(term int, t words.Token, _ int) {
		all[term/64] |= 1 << (term % 64)
		if !t.Hidden {
			seen[term/64] |= 1 << (term % 64)
		}
	})
	return all, seen
}

// Worth is what some terms are worth together.
func (s *Search) Worth(terms Terms) (sum float64) {
	for i, word := range terms {
		for ; word != 0; word &= word - 1 {
			sum += s.matcher.worth[i*64+bits.TrailingZeros64(word)]
		}
	}
	return sum
}

// Rarest returns where the term that is worth most first is in a text, or 0.
func (s *Search) Rarest(text []byte) (at int) {
	most := 0.0
	s.match(text, func(term int, t words.Token, _ int) {
		if s.matcher.worth[term] > most {
			at, most = t.Start, s.matcher.worth[term]
		}
	})
	return at
}

// neighbours is two words that follow each other in a phrasing.
type neighbours struct {
	first, second int
	worth         float64
}

func (s *Search) neighbours() (all []neighbours) {
	for _, sc := range s.scorers {
		before := -1
		for i, u := range sc.uses {
			if !u.inSequence {
				continue
			}
			if before >= 0 && s.holders[u.term] > 0 && s.holders[sc.uses[before].term] > 0 {
				all = append(all, neighbours{sc.uses[before].term, u.term, min(sc.worth[before], sc.worth[i]) / float64(len(s.scorers))})
			}
			before = i
		}
	}
	return all
}

// HasNeighbours reports whether [Search.Nearness] can be more than 0.
func (s *Search) HasNeighbours() bool { return len(s.neighbours()) > 0 }

// Nearness is what a passage adds to its score for having the question's words close together.
func (s *Search) Nearness(text []byte) (bonus float64) {
	pairs, last := s.neighbours(), make([]int, len(s.terms))
	if len(pairs) == 0 {
		return 0
	}
	s.match(text, func(term int, t words.Token, position int) {
		if t.Hidden {
			return
		}
		for i, pair := range pairs {
			if pair.second == term && last[pair.first] > 0 && position-last[pair.first] <= nearnessReach {
				bonus += nearnessShare * pair.worth
				pairs[i].worth = 0
			}
		}
		last[term] = position
	})
	return bonus
}
