package main

import (
	"os"
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["capture"] = capture
	scriptCommands["expand"] = expand
}

// capture NAME PATTERN sets a variable to what the pattern's group matches in the last stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %#q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// expand FROM TO copies a file, with its $VARIABLES replaced.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
