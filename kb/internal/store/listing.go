package store

import (
	"bytes"
	"sort"
	"time"
)

// Row is one name in a directory.
type Row struct {
	Name string
	// ID keys the row's text, or its listing if it is a directory.
	ID string
	// Version is when the row's content last changed.
	Version time.Time
	// Flags and Detail mean what the caller wants. Flags are cheap to read for a whole listing.
	Flags  byte
	Detail []byte
}

// Listing is a directory's rows, sorted by name and read in place. It is
// stored as a u32 count and a u32 length of the names; the names' u32 end
// offsets, the flags and the names; then the u32 end offsets of the details,
// and the details: an i64 version, a u16 length and the ID, and the caller's bytes.
type Listing struct {
	// Checked is when the rows were fetched, or zero if they have been invalidated since.
	Checked time.Time

	nameEnds, flags, names []byte
	detailEnds, details    span
	// links is the rows of the kindLinks record that linkedIn has for the listing, if any.
	links    []byte
	linkedIn *catalog
}

func encodeListing(rows []Row) []byte {
	var nameEnds, flags, names, detailEnds, details []byte
	for _, row := range rows {
		flags, names = append(flags, row.Flags), append(names, row.Name...)
		details = le.AppendUint16(appendTime(details, row.Version), uint16(len(row.ID)))
		details = append(append(details, row.ID...), row.Detail...)
		nameEnds, detailEnds = appendU32(nameEnds, len(names)), appendU32(detailEnds, len(details))
	}
	return bytes.Join([][]byte{appendU32(nil, len(rows), len(names)), nameEnds, flags, names, detailEnds, details}, nil)
}

// NewListing is a listing that no store holds.
func NewListing(rows []Row) *Listing {
	listing, _ := decodeListing(span{unchecked: encodeListing(rows)})
	return listing
}

func decodeListing(value span) (*Listing, bool) {
	head, ok := value.read(0, 8)
	if !ok {
		return nil, false
	}
	count := u32(head, 0)
	namesEnd := 8 + 5*count + u32(head, 1)
	front, ok := value.read(8, namesEnd)
	if !ok {
		return nil, false
	}
	return &Listing{
		nameEnds: front[:4*count], flags: front[4*count : 5*count], names: front[5*count:],
		detailEnds: value.cut(namesEnd, namesEnd+4*count), details: value.cut(namesEnd+4*count, value.len()),
	}, true
}

// Len is the number of rows.
func (l *Listing) Len() int { return len(l.flags) }

// Flags returns a row's flags.
func (l *Listing) Flags(row int) byte { return l.flags[row] }

// Name returns a row's name, which must not be kept.
func (l *Listing) Name(row int) []byte {
	from := 0
	if row > 0 {
		from = u32(l.nameEnds, row-1)
	}
	return l.names[from:u32(l.nameEnds, row)]
}

// Names returns every row's name, end to end.
func (l *Listing) Names() string { return string(l.names) }

// Find returns the row with a name.
func (l *Listing) Find(name string) (int, bool) {
	row := sort.Search(l.Len(), func(row int) bool { return string(l.Name(row)) >= name })
	return row, row < l.Len() && string(l.Name(row)) == name
}

// Row returns a row without its Name, and its Detail must not be kept. It fails
// if the store is damaged there, and from then on the store has no such listing.
func (l *Listing) Row(row int) (Row, bool) {
	detail, ok := l.detail(row)
	if !ok {
		return Row{}, false
	}
	idEnd := 10 + int(le.Uint16(detail[8:]))
	return Row{ID: string(detail[10:idEnd]), Version: timeAt(detail), Flags: l.flags[row], Detail: detail[idEnd:]}, true
}

func (l *Listing) detail(row int) ([]byte, bool) {
	from, to, ok := l.detailEnds.item(row)
	detail, intact := l.details.read(from, to)
	return detail, ok && intact
}

// Version returns a row's Version, at less cost than Row. It is zero if the store is damaged there.
func (l *Listing) Version(row int) time.Time {
	if detail, ok := l.detail(row); ok {
		return timeAt(detail)
	}
	return time.Time{}
}

// RowIntact reports whether Row succeeds for a row.
func (l *Listing) RowIntact(row int) bool {
	_, ok := l.detail(row)
	return ok
}

// Intact reports whether Row succeeds for every row.
func (l *Listing) Intact() bool {
	_, endsOK := l.detailEnds.bytes()
	_, detailsOK := l.details.bytes()
	return endsOK && detailsOK
}

// Listing returns the directory with an id.
func (s *Store) Listing(id string) (*Listing, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	value, _ := s.get(key{kindListing, id})
	listing, ok := decodeListing(value)
	if !ok {
		return nil, false
	}
	listing.Checked = s.checked(id)
	if value.file != nil {
		if links, linked := s.getBytes(key{kindLinks, id}); linked {
			listing.links, listing.linkedIn = links[4:], s.catalog
		}
	}
	return listing, true
}

// checked is a listing's Checked.
func (s *Store) checked(id string) time.Time {
	if checked, ok := s.getBytes(key{kindChecked, id}); ok && checked[8] == 1 {
		return timeAt(checked)
	}
	return time.Time{}
}

// Period is the Unix seconds after Since, up to and including Until.
type Period struct{ Since, Until int64 }

func (p Period) holds(seconds uint32) bool {
	return int64(seconds) > max(p.Since, 0) && int64(seconds) <= p.Until
}

// link returns the number in c of a row's text, if that was current when c was
// made, and was fetched within a period.
func (l *Listing) link(c *catalog, row int, fetched Period) (document int, ok bool) {
	if c != l.linkedIn || !c.intact() {
		return 0, false
	}
	link := le.Uint64(l.links[8*row:])
	return int(uint32(link)), fetched.holds(uint32(link >> 32))
}

// child returns the number in c's tree of the listing of a row that is a directory.
func (l *Listing) child(c *catalog, row int) (number int, ok bool) {
	if c != l.linkedIn || !c.intact() {
		return 0, false
	}
	return u32(l.links, 2*row) - 1, u32(l.links, 2*row) != 0 && u32(l.links, 2*row+1) == 0
}

// PutListing keeps rows, sorted by name, as the directory was at the time checked,
// unless another process has learned more since. A stored time later than now
// is not that, but comes from before the clock was set back.
// An id that starts with a slash is a root: all that no root leads to is dropped in time.
func (s *Store) PutListing(id string, rows []Row, checked time.Time, now func() time.Time) *Listing {
	encoded := encodeListing(rows)
	s.put(func() []record {
		if stored, ok := s.getBytes(key{kindChecked, id}); ok && timeAt(stored).After(checked) && !timeAt(stored).After(now()) {
			return nil
		}
		records := []record{{key{kindListing, id}, encoded}, {key{kindChecked, id}, appendBool(appendTime(nil, checked), true)}}
		if stored, _ := s.getBytes(key{kindListing, id}); s.unsaved == nil && bytes.Equal(stored, encoded) {
			return records[1:]
		}
		return records
	})
	listing, ok := s.Listing(id) // If the rows are as before, this one is linked to their texts.
	if !ok || !listing.Checked.Equal(checked) || !listing.Intact() {
		listing, _ = decodeListing(span{unchecked: encoded})
		listing.Checked = checked
	}
	return listing
}

// InvalidateListing marks a listing as known, at the time given, to be out of date.
func (s *Store) InvalidateListing(id string, at time.Time) {
	s.put(func() []record { return []record{invalidation(id, at)} })
}

func invalidation(id string, at time.Time) record {
	return record{key{kindChecked, id}, appendBool(appendTime(nil, at), false)}
}

// DropListing is InvalidateListing that also forgets the rows, and in time all that they lead to.
func (s *Store) DropListing(id string, at time.Time) {
	s.put(func() []record { return []record{invalidation(id, at), {key: key{kindListing, id}}} })
}

// Parent returns the listing that was last seen to hold the row with an id, and the row's number.
func (s *Store) Parent(id string) (listingID string, row int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recentParents == nil {
		s.recentParents = map[string]position{}
		for k, value := range s.recent {
			if k.kind == kindListing && len(value) > 0 {
				addParents(s.recentParents, k.id, value)
			}
		}
	}
	if found, ok := s.recentParents[id]; ok {
		return found.listingID, found.row, true
	}
	value, ok := s.getBytes(key{kindParent, id})
	if !ok {
		return "", 0, false
	}
	listingID = string(value[4:])
	_, replaced := s.recent[key{kindListing, listingID}]
	return listingID, u32(value, 0), !replaced
}

type position struct {
	listingID string
	row       int
	version   time.Time
}

func addParents(parents map[string]position, listingID string, encoded []byte) {
	listing, _ := decodeListing(span{unchecked: encoded})
	for i := range listing.Len() {
		row, _ := listing.Row(i)
		parents[row.ID] = position{listingID, i, row.Version}
	}
}
