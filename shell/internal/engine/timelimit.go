package engine

import (
	"sync"
	"time"
)

// timeLimit ends a run that takes too long. Time spent in remote calls does not count.
type timeLimit struct {
	mu            sync.Mutex
	timer         *time.Timer
	deadline      time.Time
	extendedUntil time.Time // the time before this has been given back already
}

func (t *timeLimit) start(limit time.Duration, expire func()) {
	t.extendedUntil = time.Now()
	t.deadline = t.extendedUntil.Add(limit)
	t.timer = time.AfterFunc(limit, expire)
}

// extend moves the deadline back by the time since a remote call began.
// Calls overlap, so each moment is given back only once.
func (t *timeLimit) extend(since time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer == nil {
		return
	}
	now := time.Now()
	t.deadline = t.deadline.Add(min(now.Sub(since), now.Sub(t.extendedUntil)))
	t.extendedUntil = now
	t.timer.Reset(t.deadline.Sub(now))
}

func (t *timeLimit) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
}
