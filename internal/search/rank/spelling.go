package rank

import (
	"bytes"
	"slices"
	"strings"

	"lx/internal/search/wordindex"
	"lx/internal/search/words"
)

const (
	// A shorter word is one slip away from too many others.
	shortestRespelt, longestRespelt = 5, 24
	// maxRespelt bounds the work for a question that is a whole paragraph.
	maxRespelt = 12
	// respeltWeight is what the near spelling counts for, beside the word that was typed.
	respeltWeight = 0.8
)

// Miss is a word of the question that no page has.
type Miss struct {
	Typed string
	// Near, unless empty, is a word one slip away that some pages have.
	Near string
	// Used says that Near was searched for. It is not if it would be all that is found.
	Used bool
	// Holder is a page that has Near, or another word with its stem.
	Holder Page
}

// Spelling returns Near as the text of Holder has it. An index has only stems, so Near may be no word: polici gives police for policy.
func (m Miss) Spelling(text []byte) string {
	term, forms := string(words.Stem([]byte(m.Near))), []string(nil)
	new(words.Scanner).Scan(text, func(t words.Token) {
		if bytes.HasPrefix(t.Text, []byte(term)) {
			if form := string(t.Text); string(t.Term()) == term && !slices.Contains(forms, form) {
				forms = append(forms, form)
			}
		}
	})
	for _, r := range respellings(m.Typed) {
		if slices.Contains(forms, r.word) {
			return r.word
		}
	}
	return append(forms, m.Near)[0]
}

// respelling is a word that may have been meant, with its term.
type respelling struct{ word, term string }

// respellings returns the words that are one slip from a typed one, the likelier slips
// first. Its first letter is trusted: resign is no slip for design.
func respellings(typed string) (all []respelling) {
	word := strings.ToLower(typed)
	if len(word) < shortestRespelt || len(word) > longestRespelt ||
		strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return nil
	}
	add := func(before, middle, after string) {
		meant := before + middle + after
		all = append(all, respelling{meant, meant[:len(words.Stem([]byte(meant)))]})
	}
	for at := 1; at < len(word); at++ {
		add(word[:at-1], word[at:at+1]+word[at-1:at], word[at+1:])
	}
	for at := 1; at <= len(word); at++ {
		for letter := 'a'; letter <= 'z'; letter++ {
			add(word[:at], string(letter), word[at:])
			if at < len(word) {
				add(word[:at], string(letter), word[at+1:])
			}
		}
	}
	for at := 1; at < len(word); at++ {
		add(word[:at], "", word[at+1:])
	}
	return all
}

// allRespellings returns the terms that may be needed, as a page is read before it is known which words are missing.
func (q *Question) allRespellings() (terms []string) {
	for _, u := range q.respellable() {
		for _, r := range respellings(u.typed) {
			terms = append(terms, r.term)
		}
	}
	return terms
}

func (q *Question) respellable() (uses []use) {
	for _, p := range q.phrasings {
		for _, u := range p.uses {
			if len(u.typed) >= shortestRespelt && len(uses) < maxRespelt {
				uses = append(uses, u)
			}
		}
	}
	return uses
}

// nearest returns the respelling of a word that most passages hold.
func (s *Search) nearest(typed string) (best respelling, err error) {
	all := respellings(typed)
	// In this order the lookups share blocks of the index. Of the words with one term, the likeliest stays.
	slices.SortStableFunc(all, func(a, b respelling) int { return strings.Compare(a.term, b.term) })
	most := 0
	for _, r := range slices.CompactFunc(all, func(a, b respelling) bool { return a.term == b.term }) {
		holders := 0
		for _, p := range s.parts {
			list, err := p.lookUp(term{text: r.term})
			if err != nil {
				return best, err
			}
			holders += len(list)
		}
		// A stem this much shorter is another word's: carin is no slip for car.
		if holders > most && len(r.term) >= shortestRespelt-1 {
			best, most = r, holders
		}
	}
	return best, nil
}

// respell finds the misses, and puts near spellings in their place.
func (s *Search) respell() error {
	respellable := s.respellable()
	for _, p := range s.phrasings {
		hasFound := slices.ContainsFunc(p.uses, func(u use) bool { return !u.minor && s.holders[u.term] > 0 })
		for i, u := range p.uses {
			if u.typed == "" || s.holders[u.term] > 0 {
				continue
			}
			var near respelling
			if slices.Contains(respellable, u) {
				var err error
				if near, err = s.nearest(u.typed); err != nil {
					return err
				}
			}
			miss := Miss{Typed: u.typed, Near: near.word, Used: near.word != "" && hasFound}
			if near.word != "" {
				var err error
				if miss.Holder, err = s.holder(near.term); err != nil {
					return err
				}
			}
			if miss.Used {
				p.uses[i].term, p.uses[i].weight, p.uses[i].typed = s.number(term{text: near.term}), u.weight*respeltWeight, ""
			}
			s.addMiss(miss)
		}
		for _, run := range p.runs {
			s.addMissesOf([]rune(run))
		}
	}
	if err := s.countGarbled(); err != nil {
		return err
	}
	return s.gather()
}

// holder returns a page with a term that some have. It goes by their sums, so it is the same with or without an index.
func (s *Search) holder(text string) (Page, error) {
	var best candidate
	for _, p := range s.parts {
		list, err := p.lookUp(term{text: text})
		if err != nil {
			return Page{}, err
		}
		c := candidate{part: p}
		for _, posting := range list {
			if c.page = p.source.Pages().Of(posting.Unit, c.page); best.part == nil || c.sum() < best.sum() {
				best = c
			}
		}
	}
	return best.asPage()
}

func (s *Search) countGarbled() error {
	for i := 0; i < len(s.parts) && len(s.Misses) > 0; i++ {
		list, err := s.parts[i].lookUp(term{text: wordindex.Garbled})
		if err != nil {
			return err
		}
		s.Garbled += len(list)
	}
	return nil
}

func (s *Search) addMiss(miss Miss) {
	if !slices.ContainsFunc(s.Misses, func(other Miss) bool { return other.Typed == miss.Typed }) {
		s.Misses = append(s.Misses, miss)
	}
}

// addMissesOf adds the stretches of some Chinese that no pair in any page touches. A
// missing pair alone says nothing, as it may be the end of one word and the start of the next.
func (s *Search) addMissesOf(run []rune) {
	isFound := func(at int) bool {
		if at < 0 || at+2 > len(run) {
			return false
		}
		number, known := s.numbers[term{text: string(run[at : at+2])}]
		return !known || s.holders[number] > 0
	}
	start := 0
	for at := range len(run) + 1 {
		if at < len(run) && !isFound(at-1) && !isFound(at) {
			continue
		}
		if at-start >= 2 {
			s.addMiss(Miss{Typed: string(run[start:at])})
		}
		start = at + 1
	}
}
