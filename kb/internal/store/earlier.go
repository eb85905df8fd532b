package store

import (
	"bytes"
	"slices"
	"time"
)

const (
	// Earlier copies are rewritten with each catalog, so they get this much at most, and this share of the limit.
	maxEarlier, earlierShare = 32 << 20, 4
	// eventLife is how long an event is kept.
	eventLife = 90 * 24 * time.Hour
)

// Earlier is the text that a row had before its copy last changed.
type Earlier struct {
	// Fetched is when it was last read from the source, and Replaced when another was.
	Fetched, Replaced time.Time
	// Text is the caller's to keep.
	Text []byte
}

// Earlier returns the one that is kept for an id.
func (s *Store) Earlier(id string) (Earlier, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	value, ok := s.getBytes(key{kindEarlier, id})
	if !ok {
		return Earlier{}, false
	}
	return Earlier{timeAt(value[8:]), timeAt(value), bytes.Clone(value[16:])}, true
}

// lastCopy returns an id's text, even one that is set aside. It needs s.mu or s.writing.
func (s *Store) lastCopy(id string) (fetched time.Time, data []byte, ok bool) {
	if text, ok := s.text(id); ok {
		data, ok = text.Bytes()
		return text.Fetched, data, ok
	} else if value, ok := s.getBytes(key{kindAside, id}); ok {
		return timeAt(value), value[8:], true
	}
	return time.Time{}, nil, false
}

// erasing returns the records that erase what an id has of some kinds.
func (s *Store) erasing(id string, kinds ...kind) (records []record) {
	for _, k := range kinds {
		if _, ok := s.get(key{k, id}); ok {
			records = append(records, record{key: key{k, id}})
		}
	}
	return records
}

// replacing returns the records that keep the copy which data is about to replace.
func (s *Store) replacing(id string, at time.Time, data []byte) []record {
	records := s.erasing(id, kindAside)
	if fetched, old, ok := s.lastCopy(id); ok && !bytes.Equal(old, data) {
		records = append(records, earlierRecord(id, fetched, at, old))
	}
	return records
}

func earlierRecord(id string, fetched, replaced time.Time, text []byte) record {
	return record{key{kindEarlier, id}, append(appendTime(appendTime(nil, replaced), fetched), text...)}
}

// Supersede is PutText for a text that another store keeps.
func (s *Store) Supersede(id string, at time.Time, data []byte) {
	s.put(func() []record { return append(s.replacing(id, at, data), record{key: key{kindText, id}}) })
}

// supersede is Supersede for a text that a compaction is about to borrow.
func (c *compaction) supersede(id string, at time.Time, borrowed Copy) {
	if fetched, old, held := c.lastCopy(id); held {
		data, intact := borrowed.Bytes()
		c.superseded[id] = nil
		if intact && !bytes.Equal(old, data) {
			c.superseded[id] = earlierRecord(id, fetched, at, old).value
		}
	}
}

// SetAside is DropText for a copy that may be out of date. It is never served again, but may become the earlier one.
func (s *Store) SetAside(id string) {
	s.put(func() []record {
		records := []record{{key: key{kindText, id}}}
		if fetched, data, ok := s.lastCopy(id); ok {
			records = append(records, record{key{kindAside, id}, append(appendTime(nil, fetched), data...)})
		}
		return records
	})
}

// LastCopy returns an id's text, however old. The bytes must not be kept.
func (s *Store) LastCopy(id string) ([]byte, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, data, ok := s.lastCopy(id)
	return data, ok
}

// keptEarlier returns the earlier and set-aside copies of the rows that are still listed, the newest that fit.
func (c *compaction) keptEarlier() []record {
	all := slices.DeleteFunc(slices.Concat(c.merged(kindEarlier), c.merged(kindAside)), func(r record) bool {
		newer, isBorrowed := c.superseded[r.id]
		return !c.reachable(r.id) || newer != nil || isBorrowed && r.kind == kindAside
	})
	for id, value := range c.superseded {
		if value != nil {
			all = append(all, record{key{kindEarlier, id}, value})
		}
	}
	slices.SortFunc(all, func(a, b record) int { return timeAt(b.value).Compare(timeAt(a.value)) })
	room := min(maxEarlier, c.limit/earlierShare)
	return slices.DeleteFunc(all, func(r record) bool {
		size := int64(recordHead + len(r.id) + len(r.value))
		if size > room {
			return true
		}
		room -= size
		return false
	})
}

// Event is something that has happened to a row, which may since have left every listing.
type Event struct {
	ID string
	At time.Time
	// Root is a listing. The event is dropped with it.
	Root string
	// Detail means what the caller wants.
	Detail []byte
}

// PutEvents replaces any earlier events of the same rows.
func (s *Store) PutEvents(events ...Event) {
	records := make([]record, len(events))
	for i, e := range events {
		value := le.AppendUint16(appendTime(nil, e.At), uint16(len(e.Root)))
		records[i] = record{key{kindEvent, e.ID}, slices.Concat(value, []byte(e.Root), e.Detail)}
	}
	if len(records) > 0 {
		s.put(func() []record { return records })
	}
}

func eventOf(id string, value []byte) Event {
	end := 10 + int(le.Uint16(value[8:]))
	return Event{id, timeAt(value), string(value[10:end]), bytes.Clone(value[end:])}
}

// Event returns that of a row.
func (s *Store) Event(id string) (Event, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if value, ok := s.getBytes(key{kindEvent, id}); ok {
		return eventOf(id, value), true
	}
	return Event{}, false
}

// Events returns them all, in no order.
func (s *Store) Events() (events []Event) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, r := range s.merged(kindEvent) {
		events = append(events, eventOf(r.id, r.value))
	}
	return events
}

// keptEvents counts their age from the newest, since the store has no clock.
func (c *compaction) keptEvents() []record {
	all, newest := c.merged(kindEvent), time.Time{}
	for _, r := range all {
		if timeAt(r.value).After(newest) {
			newest = timeAt(r.value)
		}
	}
	return slices.DeleteFunc(all, func(r record) bool {
		e := eventOf(r.id, r.value)
		_, listed := c.listingTree.numbers[e.Root]
		return !listed || newest.Sub(e.At) > eventLife
	})
}
