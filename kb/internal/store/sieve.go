package store

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"lx/vfs"
)

// Sieve tells which rows a search can pass over. It errs only by keeping one.
type Sieve struct {
	catalog *catalog
	// admitted has the documents, numbered across the segments, that may match.
	admitted bitset
}

// Sieve evaluates a query against the index.
func (s *Store) Sieve(query vfs.Query) *Sieve {
	s.mu.RLock()
	defer s.mu.RUnlock()
	sieve := &Sieve{catalog: s.catalog}
	if !s.catalog.sound() {
		return sieve
	}
	for _, segment := range s.catalog.segments {
		sieve.admitted.append(segment.admit(query))
	}
	sieve.admitIDs(query)
	for changed := range s.recent {
		if changed.kind == kindText || changed.kind == kindEdited {
			sieve.admitID(changed.id)
		}
	}
	return sieve
}

func (s *Sieve) admitIDs(query vfs.Query) {
	if query.Op == vfs.QueryID {
		s.admitID(query.Text)
	}
	for _, sub := range query.Sub {
		s.admitIDs(sub)
	}
}

func (s *Sieve) admitID(id string) {
	value, _ := s.catalog.get(key{kindText, id})
	if data, ok := value.bytes(); ok && len(data) > 0 {
		s.admitted.add(u32(data[textHead:], 0))
	}
}

// Keep returns the rows of a listing that a search must look at: all but those
// whose text is indexed, current, fetched after since, and sure not to match.
// Hidden files are kept too, since they can hold rules for the search.
func (s *Sieve) Keep(listing *Listing, since time.Time) []int {
	var links []byte
	if s.catalog.sound() && listing.details.file == s.catalog.file {
		value, _ := s.catalog.get(key{kindLinks, listing.id})
		links, _ = value.bytes()
	}
	oldest := int(max(since.Unix(), 0))
	var kept []int
	for row := range listing.Len() {
		if len(links) == 0 || u32(links, 2*row+1) <= oldest || s.admitted.has(u32(links, 2*row)) || listing.hidden(row) {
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

func (l *Listing) hidden(row int) bool { return l.Name(row)[0] == '.' }
