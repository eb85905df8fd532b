package git_test

import (
	"os"
	"strings"
	"testing"
)

func TestAScriptIsToldWhatFailedAndNoPathOfTheHost(t *testing.T) {
	d := newDesk(t, "folder")
	dir := must(d.Sources[0].Pushes()).Name()
	if os.RemoveAll(dir) != nil || os.WriteFile(dir, nil, 0o600) != nil {
		t.Fatal("cannot put a file in place of", dir)
	}
	got := d.run("ann", "echo more >> a.mdx; git push 2>&1")
	if !strings.Contains(got, "cannot use the directory where lx keeps drafts, pushes and discards on the host: ") || strings.ContainsAny(got, `/\[`) {
		t.Errorf("got %q", got)
	}
}
