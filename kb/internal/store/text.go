package store

import "time"

// Text is a stored copy of a row's content.
type Text struct {
	// Data is read in place. It must not be changed, and lasts until the store is closed.
	Data    []byte
	Version time.Time
	Fetched time.Time
	// Settled is false for a copy taken so soon after an edit that it may predate it.
	Settled bool
}

const textHead = 17

func (t Text) appendHead(to []byte) []byte {
	return appendBool(appendTime(appendTime(to, t.Version), t.Fetched), t.Settled)
}

func decodeText(value []byte) Text {
	return Text{Data: value[textHead:], Version: timeAt(value), Fetched: timeAt(value[8:]), Settled: value[16] == 1}
}

// Text returns the copy kept for an id, and the version that is now wanted of
// a row whose own is listed: that, or a later one given to NoteEdit.
func (s *Store) Text(id string, listed time.Time) (text Text, wanted time.Time, ok bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	wanted = s.version(id, listed)
	value, ok := s.get(key{kindText, id})
	data, intact := value.bytes()
	if !ok || !intact {
		return Text{}, wanted, false
	}
	if text = decodeText(data); value.file != nil {
		segment, document := s.catalog.document(u32(text.Data, 0))
		text.Data, ok = segment.text(document)
	}
	return text, wanted, ok
}

// PutText keeps a copy of a row's content.
func (s *Store) PutText(id string, text Text) {
	s.putOne(key{kindText, id}, append(text.appendHead(make([]byte, 0, textHead+len(text.Data))), text.Data...))
}

// DropText forgets the copy kept for an id.
func (s *Store) DropText(id string) { s.putOne(key{kindText, id}, nil) }

// NoteEdit records that a row has a later version than its listing says.
func (s *Store) NoteEdit(id string, version time.Time) {
	s.putOne(key{kindEdited, id}, appendTime(nil, version))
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
	return s.getBytes(key{kindNote, id})
}

// PutNote keeps a few bytes about a row, or under any id that starts with a slash.
func (s *Store) PutNote(id string, value []byte) { s.putOne(key{kindNote, id}, value) }
