package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

// TestInterop runs lx against the official MCP client and test server.
func TestInterop(t *testing.T) { runScripts(t, interopDir(t), "INTEROP="+interopDir(t)) }

func interopDir(t *testing.T) string {
	dir, err := filepath.Abs("../../testdata/interop")
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "node_modules"))
	}
	if _, noNode := exec.LookPath("node"); err != nil || noNode != nil {
		oracle.Missing(t, "node, or what 'npm install' puts in testdata/interop,")
	}
	return dir
}

// TestRealModel ranks with a multilingual model from the Hugging Face hub.
func TestRealModel(t *testing.T) {
	const model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	python := os.Getenv("LX_TEST_PYTHON")
	if python == "" || runtime.GOOS != "linux" {
		oracle.Missing(t, "a Python with sentence-transformers, named by LX_TEST_PYTHON,")
	}
	server := exec.Command(python, "../../testdata/interop/embeddings.py", model)
	var log strings.Builder
	server.Stderr = &log
	stop, _ := server.StdinPipe()
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	var url string
	if _, err := fmt.Fscanln(output, &url); err != nil {
		t.Fatalf("the model's server did not start: %v\n%s", server.Wait(), log.String())
	}
	t.Cleanup(func() {
		if err := errors.Join(stop.Close(), server.Wait()); err != nil {
			t.Error(err)
		}
	})
	runScripts(t, "testdata/model", "MODEL="+model, "MODEL_URL="+url)
}

// TestBrowser uses the web pages in Chromium.
func TestBrowser(t *testing.T) {
	oracle.Need(t, "chromium")
	runScripts(t, "testdata/browser", "INTEROP="+interopDir(t))
}
