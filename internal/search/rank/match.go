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
	// starts has the [words.StartOf] each term, cut to a byte.
	starts [256]bool
}

// match is a term in a text, at an offset and after some count of words.
type match struct {
	term, offset, position int
	hidden                 bool
}

// Matches is the terms in a text.
type Matches []match

// Match finds the terms in a text.
func (s *Search) Match(text []byte) (found Matches) {
	m := &s.matcher
	if m.worth == nil {
		m.worth = make([]float64, len(s.terms))
		for _, sc := range s.scorers {
			for i, u := range sc.uses {
				m.worth[u.term] = max(m.worth[u.term], sc.worth[i])
				m.starts[byte(words.StartOf([]byte(s.terms[u.term].text)))] = true
			}
		}
	}
	for number, t := range s.terms {
		for at := 0; t.kind == sign && at < len(text); at++ {
			if bytes.HasPrefix(text[at:], []byte(t.text)) {
				found = append(found, match{term: number, offset: at})
			}
		}
	}
	position := 0
	m.scanner.Scan(text, func(t words.Token) {
		if !t.Hidden && (t.Kind == words.Word || t.Kind == words.Pair) {
			position++
		}
		if !m.starts[byte(words.StartOf(t.Text))] {
			return
		}
		if number, wanted := s.numbers[term{text: string(t.Term())}]; wanted {
			found = append(found, match{number, t.Start, position, t.Hidden})
		}
		if t.Kind == words.Pair || t.Kind == words.Last {
			_, size := utf8.DecodeRune(t.Text)
			if number, wanted := s.numbers[term{string(t.Text[:size]), character}]; wanted {
				found = append(found, match{number, t.Start, position, t.Hidden})
			}
		}
	})
	return found
}

// Between returns the terms that start from one offset up to another, and those of them that a reader sees.
func (found Matches) Between(from, to int) (all, seen Terms) {
	for _, m := range found {
		if m.offset < from || m.offset >= to {
			continue
		}
		all[m.term/64] |= 1 << (m.term % 64)
		if !m.hidden {
			seen[m.term/64] |= 1 << (m.term % 64)
		}
	}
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
	for _, m := range s.Match(text) {
		if s.matcher.worth[m.term] > most {
			at, most = m.offset, s.matcher.worth[m.term]
		}
	}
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
func (s *Search) Nearness(found Matches) (bonus float64) {
	pairs, last := s.neighbours(), make([]int, len(s.terms))
	for _, m := range found {
		if m.hidden {
			continue
		}
		for i, pair := range pairs {
			if pair.second == m.term && last[pair.first] > 0 && m.position-last[pair.first] <= nearnessReach {
				bonus += nearnessShare * pair.worth
				pairs[i].worth = 0
			}
		}
		last[m.term] = m.position
	}
	return bonus
}
