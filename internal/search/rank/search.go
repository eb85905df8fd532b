// Package rank finds the passages that best answer a question.
//
// A [Search] is given the pages to choose from: those of indexes, and those that
// had to be read. Which of the two a page is changes no score. Words are scored
// by BM25, for each passage and for its page as a whole. With a model, nearness
// in meaning is added; see meaning.go.
package rank

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"lx/internal/search/wordindex"
)

// Indexed is the pages of an index that a search is to choose from.
type Indexed struct {
	Index *wordindex.Index
	// Has is true at each one's number.
	Has []bool
}

// ErrOutdated says that an index cannot tell which of its pages a walk would reach.
var ErrOutdated = errors.New("the index is out of date")

// Indexer is a file system that has been narrowed for a walk, and can say what it left out.
type Indexer interface {
	// LeftOut returns the pages that the index kept out of the listings so far.
	LeftOut() ([]Indexed, error)
}

// IndexedFile is a file that an Indexer lists.
type IndexedFile interface {
	// IndexID is the id that its page has in an index, and that a query can admit it by.
	IndexID() string
}

// ExtractedFile is a listed document whose text an index may have kept.
type ExtractedFile interface {
	Extracted() ([]byte, bool)
}

// Search is one question's ranking of some pages.
type Search struct {
	*Question
	collector func() *wordindex.Collector
	read      int
	parts     []*part

	pages, passages, bytes int
	// holders counts the units that hold each term.
	holders []int
	// Unreadable counts the indexed documents in which there was no text to be read.
	Unreadable int
	// Misses has what no page holds.
	Misses []Miss
	// Garbled counts the pages that are not all UTF-8, and so may hold a miss after all. It is 0 if there is no miss.
	Garbled int

	scorers []*scorer
	meaning *meaning
	matcher matcher
}

// part is the pages of one source.
type part struct {
	source wordindex.Source
	index  *wordindex.Index
	has    []bool
	// all says that the search has every page of the source.
	all bool
	// postings has those of each term, and scores that of each page.
	postings [][]wordindex.Posting
	scores   []float32
	// fused has each page's rough score by words and meaning.
	fused []float32
}

// NewSearch starts a search with no pages.
func NewSearch(q *Question) *Search {
	s := &Search{Question: q}
	s.collector = sync.OnceValue(func() *wordindex.Collector {
		var byKind [sign + 1][]string
		for _, t := range q.terms {
			byKind[t.kind] = append(byKind[t.kind], t.text)
		}
		return wordindex.NewCollector(slices.Concat(byKind[wholeTerm], byKind[sign], q.allRespellings(), []string{wordindex.Garbled}), byKind[character], byKind[sign])
	})
	return s
}

// Read reads a page that is in no index. Any number of goroutines may call it.
func (s *Search) Read(name string, text []byte) wordindex.Reading {
	return s.collector().Read(name, text)
}

// AddPage adds a page that has been read. Such pages are numbered from 0.
func (s *Search) AddPage(r wordindex.Reading) {
	s.collector().Add(r)
	s.read++
}

// AddIndexed adds pages of an index.
func (s *Search) AddIndexed(pages Indexed) {
	if slices.Contains(pages.Has, true) {
		s.parts = append(s.parts, &part{source: pages.Index, index: pages.Index, has: pages.Has, all: !slices.Contains(pages.Has, false)})
	}
}

// Score scores every page, once all have been added. It fails only for a damaged index.
func (s *Search) Score() error {
	if s.read > 0 {
		s.parts = append(s.parts, &part{source: s.collector(), has: slices.Repeat([]bool{true}, s.read), all: true})
	}
	s.countPages()
	if err := s.gather(); err != nil {
		return err
	}
	if err := s.respell(); err != nil {
		return err
	}
	for _, p := range s.phrasings {
		s.scorers = append(s.scorers, s.newScorer(p))
	}
	return s.eachPart(func(p *part) error {
		s.scorePages(p)
		return nil
	})
}

// PageCount is how many pages with some text have been scored.
func (s *Search) PageCount() int { return s.pages }

func (s *Search) countPages() {
	for _, p := range s.parts {
		pages := p.source.Pages()
		for page, has := range p.has {
			switch {
			case !has:
			case pages.Length(page) > 0:
				first, end := pages.Units(page)
				s.pages++
				s.passages += int(end-first) - wordindex.FirstPassage
				s.bytes += pages.Length(page)
			case pages.Sum(page) == 0:
				s.Unreadable++
			}
		}
	}
}

// eachPart runs work on the parts side by side, where there is enough of it to pay for waking a core.
func (s *Search) eachPart(work func(*part) error) error {
	const many = 30_000
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range s.parts {
		if s.pages >= many {
			group.Go(func() error { return work(p) })
		} else if err := work(p); err != nil {
			return err
		}
	}
	return group.Wait()
}

// gather reads the postings of the terms that have none yet.
func (s *Search) gather() error {
	err := s.eachPart(func(p *part) error {
		for _, t := range s.terms[len(p.postings):] {
			list, err := p.lookUp(t)
			if err != nil {
				return err
			}
			p.postings = append(p.postings, list)
		}
		return nil
	})
	for number := len(s.holders); number < len(s.terms) && err == nil; number++ {
		count := 0
		for _, p := range s.parts {
			count += len(p.postings[number])
		}
		s.holders = append(s.holders, count)
	}
	return err
}

// lookUp returns a term's postings in the pages that the search has.
func (p *part) lookUp(t term) (list []wordindex.Posting, err error) {
	if t.kind == character {
		list, err = p.source.PostingsFrom(t.text)
	} else {
		list, err = p.source.Postings(t.text)
	}
	if p.all {
		return list, err
	}
	pages, page := p.source.Pages(), 0
	return slices.DeleteFunc(list, func(posting wordindex.Posting) bool {
		page = pages.Of(posting.Unit, page)
		return !p.has[page]
	}), err
}

// rarity is the inverse frequency of a term that some passages hold.
func (s *Search) rarity(holders int) float64 {
	passages := float64(max(s.pages+s.passages, holders))
	return math.Log(1 + (passages-float64(holders)+0.5)/(float64(holders)+0.5))
}
