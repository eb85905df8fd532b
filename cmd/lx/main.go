// Command lx gives agents and people a sealed bash over a knowledge base.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"lx/internal/cli"
)

func main() {
	spaceOutCollections()
	os.Exit(cli.Main(os.Args[1:]))
}

// ballast counts as live heap. It is never touched, and so takes no memory itself.
var ballast []byte //nolint:unused // Being held is its whole job.

// spaceOutCollections lets a short run end before the collector first starts,
// and keeps it from running all the time in a long run with a small heap.
func spaceOutCollections() {
	usual := debug.SetGCPercent(500)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		ballast = make([]byte, 8<<20)
		debug.SetGCPercent(percent)
	}, usual)
}
