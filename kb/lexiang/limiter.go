package lexiang

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// Each throttled call takes away an eighth of the slots, and eight answered
	// calls give one back: a burst of refusals closes the tap, a stray one does not.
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

// throttled shrinks the limit. If the server refuses everything, its Retry-After holds back new calls too.
func (l *limiter) throttled(retryAfter time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers = 0
	l.limit = max(l.limit-max(l.limit/shrinkDivisor, 1), 1)
	if l.refusals++; l.refusals >= refusalsToPause && retryAfter <= throttlePatience {
		l.resumeAt = time.Now().Add(retryAfter)
	}
}

// pause is how long a new call should wait before its first attempt.
func (l *limiter) pause() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(time.Until(l.resumeAt), 0)
}
