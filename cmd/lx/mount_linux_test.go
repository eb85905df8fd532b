package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"lx/internal/dev/oracle"
)

func init() {
	// unmount-at-end keeps a script that fails from leaving its mounts behind.
	scriptCommands["unmount-at-end"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Defer(func() { _ = ts.Exec("lx", "stop") })
	}
}

func TestMount(t *testing.T) {
	probe := exec.Command("sh", "-c", "lx start --demo && lx stop")
	probe.Env = append(probe.Environ(), "HOME="+t.TempDir(), "XDG_STATE_HOME=")
	if out, err := probe.CombinedOutput(); err != nil && strings.Contains(strings.ToLower(string(out)), "fuse") {
		oracle.Need(t, "fusermount3")
		t.Skipf("FUSE cannot mount here: %s", out)
	}
	// Without these, the scripts pass over some of their lines.
	t.Run("tools", func(t *testing.T) { oracle.Need(t, "rg", "vim") })
	runScripts(t, "testdata/mount")
}
