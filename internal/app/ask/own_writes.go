package ask

import (
	"sync"
	"time"

	"lx/internal/app/source"
	"lx/vfs/draft"
)

// ownWrite is one draft as the model's shell found it and as it left it.
type ownWrite struct {
	first, last draft.Draft
	// mixed says that someone else wrote it in between.
	mixed bool
}

// ownWrites has the drafts of each set by their ids.
type ownWrites map[*draft.Set]map[string]ownWrite

func (w ownWrites) has(d placedDraft) bool {
	_, written := w[d.set][d.ID]
	return written
}

// writeLog tells what the model's commands write from what others write while they run.
type writeLog struct {
	mu     sync.Mutex
	writes ownWrites
}

func (l *writeLog) watch(sources source.Set) {
	l.take()
	for _, s := range sources {
		if s.Overlay != nil {
			set := s.Overlay.Drafts()
			set.OnChange = func(was, now draft.Draft) { l.add(set, was, now) }
		}
	}
}

func (l *writeLog) add(set *draft.Set, was, now draft.Draft) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writes[set] == nil {
		l.writes[set] = map[string]ownWrite{}
	}
	write, again := l.writes[set][was.ID]
	if !again {
		write.first, write.last = was, was
	}
	write.mixed = write.mixed || !alike(write.last, was)
	write.last = now
	l.writes[set][was.ID] = write
}

// take returns the writes since it was last called.
func (l *writeLog) take() ownWrites {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.writes
	l.writes = ownWrites{}
	return taken
}

// alike compares two states of one draft. It leaves out what == would find changed once the drafts are read anew.
func alike(a, b draft.Draft) bool {
	for _, d := range []*draft.Draft{&a, &b} {
		d.ID, d.Mode, d.Modified, d.Stamp = "", nil, time.Time{}, time.Time{}
	}
	return a == b
}
