// Command lx gives agents and people a sealed bash over a knowledge base.
package main

import (
	"os"
	"runtime"

	"lx/internal/cli"
)

// ballast counts as live heap, so that a short run ends before the collector
// first starts. It is never touched, and so takes no memory itself.
const ballast = 12 << 20

func main() {
	weight := make([]byte, ballast)
	status := cli.Main(os.Args[1:])
	runtime.KeepAlive(weight)
	os.Exit(status)
}
