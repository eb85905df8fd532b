// Package pace keeps a back end from calling its server faster than that allows.
package pace

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// Each throttled call takes away an eighth of the slots, and eight answered
	// calls give one back: frequent refusals close the tap, and a stray one does not.
	shrinkDivisor   = 8
	answersPerSlot  = 8
	refusalsToPause = 4
)

// Limiter bounds the calls in flight, first come first served. It shrinks by
// keeping slots for itself as they are released.
type Limiter struct {
	slots *semaphore.Weighted
	most  int

	mu       sync.Mutex
	limit    int
	withheld int
	answers  int
	refusals int // in a row
	resumeAt time.Time
}

// NewLimiter allows most calls at once.
func NewLimiter(most int) *Limiter {
	return &Limiter{slots: semaphore.NewWeighted(int64(most)), most: most, limit: most}
}

// Acquire waits for a slot.
func (l *Limiter) Acquire(ctx context.Context) error {
	for {
		if l.slots.Acquire(ctx, 1) != nil {
			return context.Cause(ctx)
		}
		if !l.withhold() {
			return nil
		}
	}
}

// Release gives a slot back.
func (l *Limiter) Release() { l.slots.Release(1) }

// withhold keeps the slot just acquired if the limit has shrunk below what is in use.
func (l *Limiter) withhold() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.most-l.withheld <= l.limit {
		return false
	}
	l.withheld++
	return true
}

// Answered notes a call that was not throttled.
func (l *Limiter) Answered() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refusals, l.resumeAt = 0, time.Time{}
	if l.answers++; l.answers < answersPerSlot || l.limit == l.most {
		return
	}
	l.answers = 0
	l.limit++
	if l.most-l.withheld < l.limit {
		l.withheld--
		l.slots.Release(1)
	}
}

// Throttled shrinks the limit. A run of refusals means that a quota is spent,
// which fewer slots would not help: so it holds back every call for a while instead.
func (l *Limiter) Throttled(retryAfter time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers = 0
	if l.refusals++; l.refusals < refusalsToPause {
		l.limit = max(l.limit-max(l.limit/shrinkDivisor, 1), 1)
		return
	}
	wait := max(retryAfter, Backoff(l.refusals-refusalsToPause+1, MaxBackoff))
	if resumeAt := time.Now().Add(wait); resumeAt.After(l.resumeAt) && wait <= Patience {
		l.resumeAt = resumeAt
	}
}

// Pause is how long a call that has a slot should wait before it is sent.
func (l *Limiter) Pause() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(time.Until(l.resumeAt), 0)
}
