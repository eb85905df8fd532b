// Command lx gives agents and people a sealed bash over a knowledge base.
package main

import (
	"os"

	"lx/internal/app/cli"
	_ "lx/internal/base/heap"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
