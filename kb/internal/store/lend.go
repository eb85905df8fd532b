package store

import (
	"iter"
	"os"
	"slices"
	"strings"
	"time"
)

// Many users' stores can keep a text once, in a further store that lends it. That
// has no tree: each text is the one row of a root listing of its own. A borrower links
// the lender's segments into its directory, under names that start with borrowedStart,
// and its catalog points into them for the rows of its own listings, and for no others.
// So a search sees no more than those, and the lender may remove its files at any time.

const (
	borrowedStart = "borrowed-"
	// maxLentLog is the most that stays out of the index, to be read by every search of every borrower.
	maxLentLog = 32 << 10
	// lendFor is how long a lender keeps a text that nobody has fetched again.
	lendFor = 7 * 24 * time.Hour
)

// Lender is where a store borrows texts.
type Lender struct {
	// Open returns the lending store, up to date.
	Open func() *Store
	// Lends reports whether a row's text may come from it.
	Lends func(Row) bool
}

// OpenLending is Open for a store that lends.
func OpenLending(dir string, limit int64) *Store {
	s := Open(dir, limit)
	s.lending = true
	return s
}

// Lend keeps a copy of a row's content for borrowers.
func (s *Store) Lend(name, id string, stamp Stamp, data []byte) {
	listing := encodeListing([]Row{{Name: name, ID: id, Version: stamp.Version}})
	s.put(func() []record {
		return []record{{key{kindListing, "/" + id}, listing}, {key{kindText, id}, append(stamp.appendTo(nil), data...)}}
	})
}

// Lent yields the name and the content of each text that a lending store has.
func (s *Store) Lent() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		s.mu.RLock()
		listings := s.merged(kindListing)
		s.mu.RUnlock()
		for _, r := range listings {
			listing, _ := decodeListing(span{unchecked: r.value})
			text, _, held := s.Text(r.id[1:], time.Time{})
			if data, intact := text.Bytes(); held && intact && !yield(listing.Names(), data) {
				return
			}
		}
	}
}

// Revision changes whenever what the store holds does.
func (s *Store) Revision() (generation string, length int64) {
	s.writing.Lock()
	defer s.writing.Unlock()
	return string(s.header), s.logLength
}

// stillLent leaves out the listings whose texts are gone or old.
func (c *compaction) stillLent(listings []record) []record {
	return slices.DeleteFunc(listings, func(r record) bool {
		value, _ := c.get(key{kindText, r.id[1:]})
		stored, ok := value.read(0, stampSize)
		if !ok {
			return true
		}
		stamp, _ := decodeStamp(stored)
		return c.start.Sub(stamp.Fetched) > lendFor
	})
}

// Borrow puts in the index what the lender has for the store's rows, unless neither has changed since it last did.
func (s *Store) Borrow() {
	lender := s.Lender.Open()
	lender.compactPast(maxLentLog)
	generation, _ := lender.Revision()
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.RLock()
	isNews := generation != s.borrowedFrom || s.catalog == nil || s.hasNewListing()
	s.mu.RUnlock()
	if !isNews {
		return
	}
	if unlock, err := s.lock(false); err == nil {
		defer unlock()
		s.refresh()
		s.compact()
	}
}

func (s *Store) hasNewListing() bool {
	return slices.ContainsFunc(s.relisted, func(k key) bool { return k.kind == kindListing })
}

// borrow points the texts at the lender's copies, where those are as new as ours.
func (c *compaction) borrow() {
	lender := c.Lender.Open()
	c.borrowedFrom, _ = lender.Revision()
	lender.mu.RLock()
	theirs, replaced := lender.catalog, make(map[string]bool, len(lender.recent))
	for k := range lender.recent {
		replaced[k.id] = true
	}
	lender.mu.RUnlock()
	c.superseded = map[string][]byte{}
	linked := map[*segment]*segment{}
	for id, at := range c.parents {
		value, _ := theirs.get(key{kindText, id})
		stored, ok := value.read(0, stampSize+8)
		if !ok || replaced[id] {
			continue
		}
		stamp, place := decodeStamp(stored)
		row, own := c.row(at), c.texts[id]
		if !c.Lender.Lends(row) || !stamp.Version.Equal(c.version(id, row.Version)) || u32(place, 1) != c.nameSum(at) || own != nil && own.Fetched.After(stamp.Fetched) {
			continue
		}
		from, document := theirs.document(u32(place, 0))
		in, tried := linked[from]
		if !tried {
			in = c.linkSegment(lender.path(from.name), borrowedStart+from.name)
			linked[from] = in
		}
		if in != nil && (own == nil || own.Fetched.Before(stamp.Fetched)) {
			borrowed, _ := in.text(document)
			c.supersede(id, c.start, borrowed)
		}
		if in != nil {
			c.texts[id] = &keptText{id: id, Stamp: stamp, size: in.size(document), position: at, segment: in, document: document, number: -1}
		}
	}
}

// linkSegment returns nil if the segment is gone or damaged, or the disk has no hard links.
func (c *compaction) linkSegment(from, name string) *segment {
	_ = os.Link(from, c.path(name)) // It may be there already.
	if c.catalog != nil {
		if i := slices.IndexFunc(c.catalog.segments, func(s *segment) bool { return s.name == name }); i >= 0 {
			return ifBorrowed(c.catalog.segments[i])
		}
	}
	file, ok := c.mapFile(name)
	if !ok {
		return nil
	}
	opened, _ := openSegment(name, file)
	return ifBorrowed(opened)
}

// ifBorrowed returns a segment that is kept as it is, whatever its size, or else nil.
func ifBorrowed(s *segment) *segment {
	if s == nil || !strings.HasPrefix(s.name, borrowedStart) || s.file.damaged.Load() {
		return nil
	}
	return s
}
