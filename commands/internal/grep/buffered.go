package grep

import (
	"context"
	"iter"

	"lx/vfs"
)

// buffered runs items on a goroutine of its own, so that one slow step need not
// hold up the reader. Its lead grows as items are taken, up to size. As in vfs.Ahead,
// the view is cancelled when the reader stops, and items has ended when the loop does.
func buffered[Item any](view *vfs.View, items func(*vfs.View) iter.Seq[Item], size int) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		ctx, cancel := context.WithCancel(view.Context())
		queue, leave := make(chan Item, size), make(chan struct{}, size)
		var panicked any
		go func() {
			defer close(queue)
			defer func() { panicked = recover() }()
			for item := range items(view.WithContext(ctx)) {
				queue <- item
				if _, more := <-leave; !more {
					return
				}
			}
		}()
		defer func() {
			cancel()
			close(leave)
			for range queue { //nolint:revive // This waits for the goroutine.
			}
			if panicked != nil {
				panic(panicked)
			}
		}()
		lead := 0
		for item := range queue {
			if !yield(item) {
				return
			}
			if leave <- struct{}{}; lead < size-1 {
				leave <- struct{}{}
				lead++
			}
		}
	}
}
