package shell_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestProbes runs each script of testdata/probes, where blank lines part them, here and in bash.
func TestProbes(t *testing.T) {
	bash := findBash(t)
	files, err := filepath.Glob("testdata/probes/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no probes: ", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, script := range strings.Split(strings.TrimSpace(string(text)), "\n\n") {
			t.Run(fmt.Sprintf("%s/%d", filepath.Base(file), i+1), func(t *testing.T) {
				t.Parallel()
				compare(t, bash, script)
			})
		}
	}
}

func compare(t *testing.T, bash, script string) {
	t.Helper()
	if got, want := run(t, newShell(t), script), runBash(t, bash, script); !got.agrees(want) {
		t.Errorf("%s\n got %v\nwant %v", script, got, want)
	}
}
