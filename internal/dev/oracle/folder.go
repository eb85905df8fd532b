package oracle

import (
	"os/exec"
	"strings"
	"testing"

	"lx/vfs"
)

// OnDisk returns the bench with one host folder for both sides, which the real
// bash fills by running script. It is for commands that only read, and shows
// them links, modes and times.
func (b Bench) OnDisk(t testing.TB, script string) Bench {
	t.Helper()
	Need(t, "bash")
	b.Folder = t.TempDir()
	setup := exec.CommandContext(t.Context(), "bash", "-ec", "umask 022; export TZ=UTC\n"+script)
	setup.Dir = b.Folder
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	host, err := vfs.OpenHost(b.Folder)
	check(t, err)
	t.Cleanup(func() { host.Close() })
	b.Mount = host
	return b
}

// CompareLines compares each line of a table, cut into arguments by Words.
func (b Bench) CompareLines(t *testing.T, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		b.Compare(t, "", Words(line)...)
	}
}

// Words cuts a line at blanks. A ␣ stands for a space within an argument, and ∅ for nothing.
func Words(line string) []string {
	words := strings.Fields(line)
	for i, word := range words {
		words[i] = strings.NewReplacer("␣", " ", "∅", "").Replace(word)
	}
	return words
}
