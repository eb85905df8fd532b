// Command lx gives agents and people a sealed bash over a knowledge base.
package main

import (
	"os"

	"lx/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
