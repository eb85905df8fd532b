package lexiang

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

// limiter bounds the calls in flight, first come first served. It shrinks by
// keeping slots for itself as they are released.
type limiter struct {
	slots *semaphore.Weighted
	most  int

	mu       sync.Mutex
	limit    int
	withheld int
	answers  int
	refusals int // in a row
	resumeAt time.Time
}

func newLimiter(most int) *limiter {
	return &limiter{slots: semaphore.NewWeighted(int64(most)), most: most, limit: most}
}

func (l *limiter) acquire(ctx context.Context) error {
	for {
		if l.slots.Acquire(ctx, 1) != nil {
			return context.Cause(ctx)
		}
		if !l.withhold() {
			return nil
		}
	}
}

func (l *limiter) release() { l.slots.Release(1) }

// withhold keeps the slot just acquired if the limit has shrunk below what is in use.
func (l *limiter) withhold() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.most-l.withheld <= l.limit {
		return false
	}
	l.withheld++
	return true
}

func (l *limiter) answered() {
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

// throttled shrinks the limit. A run of refusals means that a quota is spent,
// which fewer slots would not help: so it holds back every call for a while instead.
func (l *limiter) throttled(retryAfter time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers = 0
	if l.refusals++; l.refusals < refusalsToPause {
		l.limit = max(l.limit-max(l.limit/shrinkDivisor, 1), 1)
		return
	}
	wait := max(retryAfter, backoff(l.refusals-refusalsToPause+1, maxBackoff))
	if resumeAt := time.Now().Add(wait); resumeAt.After(l.resumeAt) && wait <= throttlePatience {
		l.resumeAt = resumeAt
	}
}

// pause is how long a call that has a slot should wait before it is sent.
func (l *limiter) pause() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(time.Until(l.resumeAt), 0)
}
