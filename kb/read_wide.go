package kb

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"lx/vfs"
)

// readWide reads every text of a Batcher in the background, since a walk has too few reads
// waiting at once to fill its batches. The walk then finds them cached, or meets their errors.
func (f *FS) readWide(ctx context.Context, table *vfs.Table) (stop func()) {
	batcher, ok := f.backend.(Batcher)
	if !ok || batcher.ReadsAtOnce() <= vfs.MaxFetches {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		view := table.View(ctx, "/")
		var reads errgroup.Group
		reads.SetLimit(batcher.ReadsAtOnce())
		for entry := range walkTexts(view, new(atomic.Int64)) {
			reads.Go(func() error { return syncText(view, entry).err })
		}
		_ = reads.Wait()
	})
	return func() {
		cancel()
		running.Wait()
	}
}
