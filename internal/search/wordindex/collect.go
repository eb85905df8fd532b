package wordindex

import (
	"sync"
	"unicode/utf8"

	"lx/internal/search/passage"
	"lx/internal/search/words"
)

// Collector is a [Source] for a few terms, made by reading pages.
type Collector struct {
	// terms and characters give the place in postings of what is wanted.
	terms, characters map[string]int
	// starts has the first bytes of all that is wanted, hashed. Most tokens are ruled out by it.
	starts    [1 << 16]bool
	analyzers sync.Pool

	pages    Pages
	postings [][]Posting
}

// NewCollector looks for terms, and for the terms that start with characters.
// signs are those of the terms that are not words, and so in no index.
func NewCollector(terms, characters, signs []string) *Collector {
	c := &Collector{terms: map[string]int{}, characters: map[string]int{}, postings: make([][]Posting, len(terms)+len(characters))}
	for i, term := range terms {
		c.terms[term] = i
		c.starts[words.StartOf([]byte(term))] = true
	}
	for i, character := range characters {
		c.characters[character] = len(terms) + i
		c.starts[words.StartOf([]byte(character))] = true
	}
	wants := func(token []byte) bool { return c.starts[words.StartOf(token)] }
	c.analyzers.New = func() any { return &analyzer{wants: wants, signs: signs} }
	return c
}

// Reading is what one page holds of the wanted terms.
type Reading struct {
	units  []Unit
	length int
	sum    uint64
	found  []occurrence
}

type occurrence struct {
	Posting
	list int
}

// Read reads the [passage.Text] of a file. Any number of goroutines may call it.
func (c *Collector) Read(name string, text []byte) Reading {
	a := c.analyzers.Get().(*analyzer)
	defer c.analyzers.Put(a)
	r := Reading{length: len(text), sum: passage.Sum(name, text)}
	r.units = a.analyze(name, text, passage.Split(name, text), func(unit uint32, term []byte, count Count) {
		if list, wanted := c.terms[string(term)]; wanted {
			r.found = append(r.found, occurrence{Posting{unit, count}, list})
		}
		if _, size := utf8.DecodeRune(term); size > 1 {
			if list, wanted := c.characters[string(term[:size])]; wanted {
				r.found = append(r.found, occurrence{Posting{unit, count}, list})
			}
		}
	})
	return r
}

// Add makes a reading the next page.
func (c *Collector) Add(r Reading) {
	first := c.pages.add(r.units, r.length, r.sum)
	for _, o := range r.found {
		o.Unit += first
		if list := c.postings[o.list]; len(list) > 0 && list[len(list)-1].Unit == o.Unit {
			list[len(list)-1].Count = list[len(list)-1].Count.Plus(o.Count)
		} else {
			c.postings[o.list] = append(list, o.Posting)
		}
	}
}

// Pages implements Source.
func (c *Collector) Pages() *Pages { return &c.pages }

// Postings implements Source.
func (c *Collector) Postings(term string) ([]Posting, error) {
	return c.list(c.terms, term), nil
}

// PostingsFrom implements Source.
func (c *Collector) PostingsFrom(character string) ([]Posting, error) {
	return c.list(c.characters, character), nil
}

func (c *Collector) list(lists map[string]int, key string) []Posting {
	if list, wanted := lists[key]; wanted {
		return c.postings[list]
	}
	return nil
}
