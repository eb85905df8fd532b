package pace

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	firstBackoff = 20 * time.Millisecond
	// MaxBackoff is the longest wait between attempts at a call that has failed.
	MaxBackoff = 300 * time.Millisecond
	// Patience outlasts a quota that is counted by the minute.
	Patience = 65 * time.Second
)

// Backoff doubles with each failure, up to most. It varies, so that calls which failed together do not return together.
func Backoff(failures int, most time.Duration) time.Duration {
	wait := min(firstBackoff<<min(failures-1, 16), most)
	return wait/2 + rand.N(wait/2)
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
