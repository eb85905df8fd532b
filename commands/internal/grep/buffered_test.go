package grep

import (
	"iter"
	"testing"
	"testing/synctest"

	"lx/vfs"
)

func TestBufferedKeepsOrderAndRunsNoFurtherThanItHasEarned(t *testing.T) {
	for _, taken := range []int{1, 3, 50} {
		synctest.Test(t, func(t *testing.T) {
			const size = 8
			made, ended := 0, false
			count := func(*vfs.View) iter.Seq[int] {
				return func(yield func(int) bool) {
					for made++; yield(made); made++ {
					}
					ended = true
				}
			}
			want := 0
			for got := range buffered(vfs.NewTable().View(t.Context(), "/"), count, size) {
				synctest.Wait()
				if want++; got != want || made != min(2*want-1, want+size-1) {
					t.Fatalf("item %d is %d, with %d made", want, got, made)
				}
				if want == taken {
					break
				}
			}
			if !ended {
				t.Error("the items are still running")
			}
		})
	}
}
