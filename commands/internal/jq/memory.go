package jq

import (
	"context"
	"fmt"
	"maps"
	"runtime/metrics"
	"slices"
	"time"
)

// afford ends the command unless a value of that size fits the memory limit.
// Nothing stays reserved, since only the collector knows when a value dies.
func (s *session) afford(size int) {
	if size > 1<<20 {
		s.call.Checkpoint()
		s.call.Reserve(size)
		s.call.Release(size)
	}
}

// built returns a new container, or an error if it is found to nest so deep that
// gojq's recursion over it could overflow the stack, which no one can recover from.
// Such a value takes a long loop to build, so a look at one in many finds it.
func (s *session) built(value any) any {
	const period, limit = 65521, 5 * maxDepth
	if s.containers++; s.containers%period != 0 {
		return value
	}
	budget := 4 * period
	var tooDeep func(value any, depth int) bool
	tooDeep = func(value any, depth int) bool {
		if budget--; depth > limit {
			return true
		}
		children := slices.Values([]any(nil))
		switch value := value.(type) {
		case []any:
			children = slices.Values(value)
		case object:
			children = maps.Values(value)
		}
		for child := range children {
			if budget < 0 || tooDeep(child, depth+1) {
				return budget >= 0
			}
		}
		return false
	}
	if tooDeep(value, 0) {
		return fmt.Errorf("nesting limit of %d levels in a value exceeded", limit)
	}
	return value
}

func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// watchHeap returns a context that ends once the live heap has grown by more
// than the memory limit allows, for the growth inside gojq that nothing can count.
func (s *session) watchHeap(ctx context.Context) (context.Context, func()) {
	const interval = 20 * time.Millisecond
	ctx, cancel := context.WithCancelCause(ctx)
	quota := s.call.Memory
	timer := time.AfterFunc(interval, func() {
		for start := liveHeap(); ctx.Err() == nil; time.Sleep(interval) {
			growth := max(liveHeap()-start, 0)
			if err := quota.Reserve(growth); err != nil {
				cancel(err)
				return
			}
			quota.Release(growth)
		}
	})
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
