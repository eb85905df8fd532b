// Package heap tunes the runtime for a process that often lives for only a few
// milliseconds. It works by being imported, and imports so little that it is
// initialised before the libraries whose set-up fills the first megabytes.
package heap

import (
	"runtime"
	"sync/atomic"

	"lx/internal/base/collector"
)

func init() {
	spaceOutCollections()
	startOnHugePage()
}

// ballast counts as live heap. It is never touched, and so takes no memory itself.
var ballast []byte //nolint:unused // Being held is its whole job.

// spaceOutCollections lets a short run end before the collector first starts,
// and keeps it from running all the time in a long run with a small heap.
func spaceOutCollections() {
	usual := collector.SetPercent(500)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		if !keptSmall.Load() {
			ballast = make([]byte, 8<<20)
			collector.SetPercent(percent)
		}
	}, usual)
}

var keptSmall atomic.Bool

// KeepSmall undoes the tuning, for a lasting process of which a machine runs hundreds. It must come early.
func KeepSmall() {
	keptSmall.Store(true)
	collector.SetPercent(100)
}
