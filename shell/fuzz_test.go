package shell_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"lx/shell"
)

// FuzzScript checks that no script makes the shell itself fail.
func FuzzScript(f *testing.F) {
	for _, name := range []string{"syntax", "words", "variables"} {
		text, err := os.ReadFile("testdata/probes/" + name + ".txt")
		if err != nil {
			f.Fatal(err)
		}
		for script := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(script)
		}
	}
	limits := smallLimits()
	limits.Timeout = 100 * time.Millisecond
	f.Fuzz(func(t *testing.T, script string) {
		shell.Incomplete(script)
		if got := run(t, newShell(t, shell.Limit(limits)), script); strings.Contains(got.stderr, "lx: internal error") {
			t.Error(got)
		}
	})
}
