package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"lx/internal/dev/oracle"
)

// TestInterop runs lx against the official MCP client and test server.
func TestInterop(t *testing.T) {
	dir, err := filepath.Abs("../../testdata/interop")
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "node_modules"))
	}
	if _, noNode := exec.LookPath("node"); err != nil || noNode != nil {
		oracle.Missing(t, "node, or what 'npm install' puts in testdata/interop,")
	}
	runScripts(t, dir, "INTEROP="+dir)
}
