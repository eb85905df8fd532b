package store

import (
	"slices"
	"sync"
	"time"

	"lx/internal/search/rank"
	"lx/internal/search/wordindex"
	"lx/vfs"
)

// Filter tells which rows a search can pass over. It errs only by keeping one.
// Keep serves one goroutine at a time, and ReadExcerpts any number.
type Filter struct {
	store   *Store
	catalog *catalog
	// fetched is when a text must have been fetched to be judged by the index.
	fetched Period
	// admitted has the documents, numbered across the segments, that may match.
	admitted bitset
	// lineParts has, for each segment where they are few, the parts whose lines may match.
	lineParts map[*segment]bitset

	tree   []byte
	owners span
	// mustRead has the listings that hold a possible match, by their numbers in the tree.
	mustRead bitset
	// checkedSince has the times of the listings that have been checked since the tree was written.
	checkedSince map[int]time.Time
	// relisted and outdated count the store's changes that catchUp has seen.
	relisted, outdated int
	// droppedDocuments and droppedListings have what Keep has left out.
	droppedDocuments, droppedListings bitset
}

// sparse is how few of a segment's parts must be admitted, one in so many, for reading them one by one to pay.
const sparse = 4

// Filter evaluates a query against the index.
func (s *Store) Filter(query vfs.Query, fetched Period) *Filter {
	s.mu.RLock()
	defer s.mu.RUnlock()
	filter := &Filter{store: s, catalog: s.catalog, fetched: fetched, lineParts: map[*segment]bitset{}, checkedSince: map[int]time.Time{}}
	if !s.catalog.intact() {
		return filter
	}
	filter.searchSegments(query)
	tree, _ := s.catalog.get(key{kind: kindTree})
	filter.owners, _ = s.catalog.get(key{kind: kindOwners})
	filter.tree, _ = tree.bytes()
	filter.mustRead = newBitset(tree.len()/nodeSize, false)
	filter.droppedDocuments, filter.droppedListings = newBitset(filter.admitted.size, false), newBitset(filter.mustRead.size, false)
	filter.admitIDs(query)
	for document := range filter.admitted.all {
		filter.keepOwner(document)
	}
	return filter
}

func (s *Filter) searchSegments(query vfs.Query) {
	lookups, found := make([]lookup, len(s.catalog.segments)), make([]bitset, len(s.catalog.segments))
	var group sync.WaitGroup
	for i, segment := range s.catalog.segments {
		lookups[i].segment = segment
		group.Go(func() { found[i] = lookups[i].documents(query) })
	}
	group.Wait()
	for i, l := range lookups {
		s.admitted.append(found[i])
		if l.lineParts.words != nil && l.lineParts.count()*sparse <= l.partCount {
			s.lineParts[l.segment] = l.lineParts
		}
	}
}

func (s *Filter) admitIDs(query vfs.Query) {
	if query.Op == vfs.QueryID {
		if document, ok := s.catalog.documentOf(query.Text); ok {
			s.admitted.add(document)
		} else if number, ok := s.catalog.listingNumber(query.Text); ok {
			s.mustRead.add(number)
		}
	}
	for _, sub := range query.Sub {
		s.admitIDs(sub)
	}
}

func (s *Filter) keepOwner(document int) {
	if owner, ok := s.owners.read(4*document, 4*document+4); ok && u32(owner, 0) > 0 {
		s.mustRead.add(u32(owner, 0) - 1)
	}
}

// Keep returns the rows of a listing that a search must look at. It drops a
// text that is indexed, current and sure not to match. Unless fresh is nil it
// also drops a directory that holds only those, if the oldest and the newest
// Checked of the listings there are fresh. Hidden files are kept, since they
// can hold rules for the search.
func (s *Filter) Keep(listing *Listing, fresh func(checked time.Time) bool) []int {
	kept, skippable := s.classify(listing, fresh != nil)
	for _, dir := range skippable {
		// Asking for freshness can read the change feed, which may report an edit in this directory.
		if !fresh(dir.oldest) || !fresh(dir.newest) || s.behind() {
			kept = append(kept, dir.row)
			continue
		}
		for number := dir.number; number < nodeAt(s.tree, dir.number).end; number++ {
			s.droppedListings.add(number)
		}
	}
	slices.Sort(kept)
	return kept
}

// behind reports whether the store has learned more since the last catchUp.
func (s *Filter) behind() bool {
	s.store.mu.RLock()
	defer s.store.mu.RUnlock()
	return s.store.catalog != s.catalog || s.relisted != len(s.store.relisted) || s.outdated != len(s.store.outdated)
}

// skippableDir is a directory with no match, going by listings that were checked from oldest to newest.
type skippableDir struct {
	row, number    int
	oldest, newest time.Time
}

func (s *Filter) classify(listing *Listing, prunes bool) (kept []int, skippable []skippableDir) {
	s.store.mu.RLock()
	defer s.store.mu.RUnlock()
	current := s.store.catalog == s.catalog && s.catalog.intact()
	prunes = prunes && current
	if prunes {
		s.catchUp()
	}
	for row := range listing.Len() {
		if document, ok := s.store.linked(listing, row, s.fetched); ok && current && !s.admitted.has(document) {
			s.droppedDocuments.add(document)
			continue
		}
		if number, ok := listing.child(s.catalog, row); ok && prunes {
			if oldest, newest, ok := s.canSkip(number); ok {
				skippable = append(skippable, skippableDir{row, number, oldest, newest})
				continue
			}
		}
		kept = append(kept, row)
	}
	return kept, skippable
}

// catchUp applies the records that are newer than the catalog. A search can add some while it runs.
func (s *Filter) catchUp() {
	for _, changed := range s.store.relisted[s.relisted:] {
		if number, ok := s.catalog.listingNumber(changed.id); ok && changed.kind == kindListing {
			s.mustRead.add(number)
		} else if ok {
			s.checkedSince[number] = s.store.checked(changed.id)
		}
	}
	if s.outdated != len(s.store.outdated) {
		for document := range s.store.outdated {
			s.keepOwner(document)
		}
	}
	s.relisted, s.outdated = len(s.store.relisted), len(s.store.outdated)
}

// canSkip reports whether a listing and all below it hold no match, and when they were checked.
func (s *Filter) canSkip(first int) (oldest, newest time.Time, skippable bool) {
	for number, end := first, nodeAt(s.tree, first).end; number < end; number++ {
		n := nodeAt(s.tree, number)
		if s.mustRead.has(number) || n.oldest <= n.newest && (!s.fetched.holds(n.oldest) || !s.fetched.holds(n.newest)) {
			return oldest, newest, false
		}
		if checked, ok := s.checkedSince[number]; ok {
			n.checked = checked
		}
		if number == first || n.checked.Before(oldest) {
			oldest = n.checked
		}
		if n.checked.After(newest) {
			newest = n.checked
		}
	}
	return oldest, newest, true
}

// documentOf returns where the index has a row's text, if that is current.
func (s *Filter) documentOf(listing *Listing, row int) (in *segment, document int, ok bool) {
	s.store.mu.RLock()
	defer s.store.mu.RUnlock()
	number, ok := s.store.linked(listing, row, s.fetched)
	if !ok || s.store.catalog != s.catalog {
		return nil, 0, false
	}
	in, document = s.catalog.document(number)
	return in, document, true
}

// ReadExcerpts is vfs.ExcerptReader for a row's text.
func (s *Filter) ReadExcerpts(listing *Listing, row int, into *vfs.Excerpts) bool {
	segment, document, ok := s.documentOf(listing, row)
	parts, few := s.lineParts[segment]
	return ok && few && segment.excerpts(document, parts, into)
}

// LeftOut is rank.Indexer for the rows that Keep has dropped.
func (s *Filter) LeftOut() (all []rank.Indexed, err error) {
	if s.admitted.size == 0 {
		return nil, nil
	}
	owners, ok := s.owners.bytes()
	if !ok {
		return nil, wordindex.ErrDamaged
	}
	document := 0
	for _, segment := range s.catalog.segments {
		pages := rank.Indexed{Has: make([]bool, segment.count)}
		for i := range pages.Has {
			owner := u32(owners, document)
			pages.Has[i] = s.droppedDocuments.has(document) || owner > 0 && s.droppedListings.has(owner-1)
			document++
		}
		if !slices.Contains(pages.Has, true) {
			continue
		}
		if pages.Index, err = wordindex.Open(wordStorage{segment.words}); err != nil {
			return nil, err
		}
		all = append(all, pages)
	}
	return all, nil
}

// Extracted returns the text that was found in a row's binary file.
func (s *Filter) Extracted(listing *Listing, row int) ([]byte, bool) {
	segment, document, ok := s.documentOf(listing, row)
	if !ok {
		return nil, false
	}
	text, found := segment.text(document)
	data, intact := text.Bytes()
	return data, found && intact && segment.isBinary(document)
}
