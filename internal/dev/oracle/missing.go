package oracle

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// Missing ends a test that lacks something which .ci/run installs, such as a
// real tool in the right version. The test is skipped; but with CI=true it
// fails, or a comparison that never ran would count as passed.
//
// What no installation can give, such as the right to mount, is a plain t.Skip.
func Missing(t testing.TB, what string) {
	t.Helper()
	// The real tools are Linux's, so elsewhere there is nothing to install.
	if os.Getenv("CI") == "true" && runtime.GOOS == "linux" {
		t.Fatalf("%s is not installed, and with CI=true no comparison is skipped", what)
	}
	t.Skipf("%s is not installed", what)
}

// Need calls [Missing] unless this is Linux and all the programs are on the PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil || runtime.GOOS != "linux" {
			Missing(t, program+" for Linux")
		}
	}
}
