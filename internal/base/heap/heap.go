// Package heap tunes the runtime for a process that often lives for only a few
// milliseconds. It works by being imported, and imports so little that it is
// initialised before the libraries whose set-up fills the first megabytes.
package heap

import (
	"runtime"
	"syscall"

	"lx/internal/base/collector"
	_ "lx/internal/base/heap/hugepage"
)

func init() {
	if _, tuned := syscall.Getenv("GOGC"); tuned {
		return // Whoever has set that knows better, as a server of hundreds of workers does.
	}
	spaceOutCollections()
}

// ballast counts as live heap. It is never touched, and so takes no memory itself.
var ballast []byte //nolint:unused // Being held is its whole job.

// spaceOutCollections lets a short run end before the collector first starts,
// and keeps it from running all the time in a long run with a small heap.
func spaceOutCollections() {
	usual := collector.SetPercent(500)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		ballast = make([]byte, 8<<20)
		collector.SetPercent(percent)
	}, usual)
}
