package main

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestPluginsAreRefusedWhereTheyCannotBeConfined(t *testing.T) {
	if runtime.GOOS == "linux" {
		t.Skip("testdata/plugins/refused.txtar is for Linux")
	}
	out, err := exec.Command("lx", "plugin", "add", "--yes", "npm:prettier").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "only on Linux") {
		t.Errorf("got %v: %s", err, out)
	}
}
