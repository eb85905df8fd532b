package postgres

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// lookLasts is how long after a look the names that it found unchanged are read from memory.
	lookLasts = 250 * time.Millisecond
	// So many names are remembered, with so many of the first bytes of each.
	maxSights = 48
	maxHead   = 4 << 10

	// missing is the stamp of a name that is not there.
	missing = 0
)

// memory is what a holder has lately read. It answers only while nothing later than the
// last look has been read or written, so a reader never sees the new with the old.
type memory struct {
	mu     sync.Mutex
	sights map[string]*sight
	// calls counts the round trips that have ended, but for looks.
	calls      int
	validUntil time.Time
}

// sight is a name as it was last read.
type sight struct {
	stamp, size int64
	head        []byte
	used        time.Time
}

// look is the stamps of the remembered names at one moment.
type look struct {
	started time.Time
	calls   int
	stamps  map[string]int64
}

// look adds the question to a batch. Give the result to learn once that has run.
func (m *memory) look(batch *pgx.Batch) *look {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := &look{started: time.Now(), calls: m.calls, stamps: map[string]int64{}}
	if len(m.sights) == 0 {
		return l
	}
	var name string
	var stamp int64
	const sql = `SELECT asked, coalesce((SELECT stamp FROM lx_names WHERE name = asked), 0) FROM unnest($1::text[]) AS asked`
	forEach(batch.Queue(sql, slices.Collect(maps.Keys(m.sights))), []any{&name, &stamp}, func() { l.stamps[name] = stamp })
	return l
}

func (m *memory) learn(l *look) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, stamp := range l.stamps {
		if seen := m.sights[name]; seen != nil && seen.stamp != stamp {
			delete(m.sights, name)
		}
	}
	if m.validUntil = (time.Time{}); m.calls == l.calls {
		m.validUntil = l.started.Add(lookLasts)
	}
}

func (m *memory) recall(name string) (sight, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen, now := m.sights[name], time.Now()
	if seen == nil || !now.Before(m.validUntil) {
		return sight{}, false
	}
	seen.used = now
	return *seen, true
}

// outdate follows every round trip but a look. seen, unless nil, is what it has read of a name.
func (m *memory) outdate(name string, seen *sight) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls++
	m.validUntil = time.Time{}
	if seen == nil {
		return
	} else if m.sights == nil {
		m.sights = map[string]*sight{}
	}
	seen.head, seen.used = bytes.Clone(seen.head[:min(len(seen.head), maxHead)]), time.Now()
	if m.sights[name] = seen; len(m.sights) > maxSights {
		byUse := func(a, b string) int { return m.sights[a].used.Compare(m.sights[b].used) }
		delete(m.sights, slices.MinFunc(slices.Collect(maps.Keys(m.sights)), byUse))
	}
}
