package kb

import (
	"context"
	"strconv"
	"sync"
)

// flights keeps two goroutines from making the same call at once.
type flights struct{ byKey sync.Map }

type flight[T any] struct {
	done   chan struct{}
	result T
	err    error
	// shared is false if the call ended for a reason of its caller's own.
	shared bool
}

// once returns the result of call, or of the call with the same key that is
// already in flight. If that one's caller gives up, this one takes over.
func once[T any](ctx context.Context, all *flights, key string, call func() (T, error)) (result T, err error) {
	ours := &flight[T]{done: make(chan struct{})}
	for {
		found, taken := all.byKey.LoadOrStore(key, ours)
		if !taken {
			break
		}
		theirs := found.(*flight[T])
		select {
		case <-ctx.Done():
			return result, context.Cause(ctx)
		case <-theirs.done:
		}
		if theirs.shared {
			return theirs.result, theirs.err
		}
	}
	defer close(ours.done)
	defer all.byKey.Delete(key)
	ours.result, ours.err = call()
	ours.shared = ctx.Err() == nil
	return ours.result, ours.err
}

// fetch is once for a remote call. A failure is final for the rest of the
// command, so what was read ahead in vain is not asked for again.
func fetch[T any](f *FS, key string, call func() (T, error)) (result T, err error) {
	r := f.snapshot
	r.mu.RLock()
	err = r.failures[key]
	r.mu.RUnlock()
	if err != nil {
		return result, err
	}
	if f.options.Offline {
		return result, errOffline
	}
	// A call that left before this process changed the source must not answer one made after.
	if result, err = once(f.ctx, &f.flights, strconv.FormatUint(f.generation.Load(), 10)+key, call); err != nil && f.ctx.Err() == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.failures == nil {
			r.failures = map[string]error{}
		}
		r.failures[key] = err
	}
	return result, err
}
