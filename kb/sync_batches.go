package kb

import (
	"context"
	"iter"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"lx/vfs"
)

// syncTexts reads every text. vfs.Ahead has too few reads waiting at once to fill
// a Batcher's calls, so for one of those it starts more, and yields them in any order.
func (f *FS) syncTexts(view *vfs.View, found *atomic.Int64) iter.Seq2[*vfs.Entry, synced] {
	batcher, ok := f.backend.(Batcher)
	if !ok || batcher.ReadsAtOnce() <= vfs.MaxFetches {
		return vfs.Ahead(view, func(view *vfs.View) iter.Seq[*vfs.Entry] { return walkTexts(view, found) }, syncText, nil)
	}
	type read struct {
		entry  *vfs.Entry
		result synced
	}
	return func(yield func(*vfs.Entry, synced) bool) {
		ctx, cancel := context.WithCancel(view.Context())
		defer cancel()
		view, done := view.WithContext(ctx), make(chan read)
		go func() {
			defer close(done)
			var reads errgroup.Group
			reads.SetLimit(batcher.ReadsAtOnce())
			for entry := range walkTexts(view, found) {
				reads.Go(func() error {
					done <- read{entry, syncText(view, entry)}
					return nil
				})
			}
			_ = reads.Wait()
		}()
		wanted := true
		for each := range done { // To its end, so that no read outlives the loop.
			if wanted && !yield(each.entry, each.result) {
				wanted = false
				cancel()
			}
		}
	}
}
