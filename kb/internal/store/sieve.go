package store

import (
	"cmp"
	"encoding/binary"
	"slices"

	"lx/vfs"
)

// Sieve tells which rows a search can pass over. It errs only by keeping one.
type Sieve struct {
	store   *Store
	catalog *catalog
	// admitted has the documents, numbered across the segments, that may match.
	admitted bitset
}

// Sieve evaluates a query against the index.
func (s *Store) Sieve(query vfs.Query) *Sieve {
	s.mu.RLock()
	defer s.mu.RUnlock()
	sieve := &Sieve{store: s, catalog: s.catalog}
	if !s.catalog.sound() {
		return sieve
	}
	for _, segment := range s.catalog.segments {
		sieve.admitted.append(segment.admit(query))
	}
	sieve.admitIDs(query)
	return sieve
}

func (s *Sieve) admitIDs(query vfs.Query) {
	if query.Op == vfs.QueryID {
		if document, ok := s.catalog.documentOf(query.Text); ok {
			s.admitted.add(document)
		}
	}
	for _, sub := range query.Sub {
		s.admitIDs(sub)
	}
}

// Keep returns the rows of a listing that a search must look at: all but those
// whose text is indexed, current, fetched within a period, and sure not to match.
// Hidden files are kept too, since they can hold rules for the search.
func (s *Sieve) Keep(listing *Listing, fetched Period) []int {
	// What is outdated is asked now, since a search learns of edits as it goes.
	s.store.mu.RLock()
	defer s.store.mu.RUnlock()
	var kept []int
	overtaken, outdated := s.store.catalog != s.catalog, s.store.outdated
	for row := range listing.Len() {
		document, ok := listing.link(s.catalog, row, fetched)
		if !ok || overtaken || s.admitted.has(document) || len(outdated) > 0 && outdated[document] {
			kept = append(kept, row)
		}
	}
	return kept
}

// enoughTrigrams is where reading one more list stops paying.
const enoughTrigrams = 12

func (s *segment) admit(query vfs.Query) bitset {
	admitted := newBitset(s.count, query.Op != vfs.QueryOr && query.Op != vfs.QueryID)
	if query.Op == vfs.QueryText {
		s.intersect(admitted, query.Text)
	}
	for _, sub := range query.Sub {
		if sub.Op == vfs.QueryID && query.Op == vfs.QueryOr {
			continue // The sieve adds these, across the segments.
		}
		for i, word := range s.admit(sub).words {
			if query.Op == vfs.QueryOr {
				admitted.words[i] |= word
			} else {
				admitted.words[i] &= word
			}
		}
	}
	return admitted
}

// intersect removes the documents that lack one of the rarest trigrams of text.
func (s *segment) intersect(admitted bitset, text string) {
	var lists []span
	eachBucket(text, s.bucketBits, func(bucket uint32) {
		if from, to, ok := s.postingEnds.item(int(bucket)); ok {
			lists = append(lists, s.postings.cut(from, to))
		}
	})
	slices.SortFunc(lists, func(a, b span) int { return cmp.Compare(a.len(), b.len()) })
	holders := newBitset(s.count, false)
	for _, list := range lists[:min(len(lists), enoughTrigrams)] {
		gaps, ok := list.bytes()
		if !ok {
			continue
		}
		clear(holders.words)
		for document := -1; len(gaps) > 0; {
			gap, size := binary.Uvarint(gaps)
			document, gaps = document+int(gap), gaps[size:]
			holders.add(document)
		}
		var left uint64
		for i, word := range holders.words {
			admitted.words[i] &= word
			left |= admitted.words[i]
		}
		if left == 0 {
			return
		}
	}
}
