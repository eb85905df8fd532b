package jq

import (
	"context"
	"runtime/metrics"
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
