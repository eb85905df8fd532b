package store

import (
	"bytes"
	"time"
)

// Stamp says which version of a row's content a copy is.
type Stamp struct {
	Version time.Time
	Fetched time.Time
	// Settled is false for a copy taken so soon after an edit that it may predate it.
	Settled bool
}

const stampSize = 17

func (s Stamp) appendTo(to []byte) []byte {
	return appendBool(appendTime(appendTime(to, s.Version), s.Fetched), s.Settled)
}

func decodeStamp(value []byte) (stamp Stamp, rest []byte) {
	return Stamp{timeAt(value), timeAt(value[8:]), value[16] == 1}, value[stampSize:]
}

// Copy is a row's content, which has not been read or checked yet.
type Copy struct{ span span }

// Len is the length of the content.
func (c Copy) Len() int { return c.span.len() }

// Bytes reads the content in place, unless it is damaged. The bytes must not
// be changed, and last until the store is closed.
func (c Copy) Bytes() ([]byte, bool) { return c.span.bytes() }

// Text is a copy with its stamp.
type Text struct {
	Stamp
	Copy
}

// Text returns the copy kept for an id, and the version that is now wanted of
// a row whose own is listed: that, or a later one given to NoteEdit.
func (s *Store) Text(id string, listed time.Time) (text Text, wanted time.Time, ok bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	text, ok = s.text(id)
	return text, s.version(id, listed), ok
}

// text needs s.mu or s.writing.
func (s *Store) text(id string) (text Text, ok bool) {
	value, ok := s.get(key{kindText, id})
	data, intact := value.bytes()
	if !ok || !intact {
		return Text{}, false
	}
	text.Stamp, data = decodeStamp(data)
	if value.file == nil {
		text.span = span{unchecked: data}
	} else {
		text.Copy, ok = s.catalog.text(u32(data, 0))
	}
	return text, ok
}

// Linked is a quick Text for the usual case: it succeeds only for a row whose
// copy is indexed, settled, of the wanted version and fetched within a period.
func (s *Store) Linked(listing *Listing, row int, fetched Period) (Copy, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	document, ok := s.linked(listing, row, fetched)
	if !ok {
		return Copy{}, false
	}
	return s.catalog.text(document)
}

// linked needs s.mu.
func (s *Store) linked(listing *Listing, row int, fetched Period) (document int, ok bool) {
	document, ok = listing.link(s.catalog, row, fetched)
	return document, ok && (len(s.outdated) == 0 || !s.outdated[document])
}

// PutText keeps a copy of a row's content. One that differs from it becomes the [Earlier] one.
func (s *Store) PutText(id string, stamp Stamp, data []byte) {
	text := record{key{kindText, id}, append(stamp.appendTo(make([]byte, 0, stampSize+len(data))), data...)}
	s.put(func() []record { return append(s.replacing(id, stamp.Fetched, data), text) })
}

// DropText forgets every copy kept for an id.
func (s *Store) DropText(id string) {
	s.put(func() []record { return append(s.erasing(id, kindEarlier, kindAside), record{key: key{kindText, id}}) })
}

// NoteEdit records that a row has a later version than its listing says.
func (s *Store) NoteEdit(id string, version time.Time, editor string) {
	s.putOne(key{kindEdited, id}, append(appendTime(nil, version), editor...))
}

// LaterEditor returns the one given to NoteEdit, if that was for a later version than listed.
func (s *Store) LaterEditor(id string, listed time.Time) (string, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if edited, ok := s.getBytes(key{kindEdited, id}); ok && timeAt(edited).After(listed) {
		return string(edited[8:]), true
	}
	return "", false
}

// Version is a row's listed version, or a later one given to NoteEdit.
func (s *Store) Version(id string, listed time.Time) time.Time {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.version(id, listed)
}

func (s *Store) version(id string, listed time.Time) time.Time {
	if edited, ok := s.getBytes(key{kindEdited, id}); ok && timeAt(edited).After(listed) {
		return timeAt(edited)
	}
	return listed
}

// Note returns the bytes kept with PutNote.
func (s *Store) Note(id string) ([]byte, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	note, ok := s.getBytes(key{kindNote, id})
	return bytes.Clone(note), ok
}

// PutNote keeps a few bytes about a row, or under any id that starts with a slash.
func (s *Store) PutNote(id string, value []byte) { s.putOne(key{kindNote, id}, value) }
