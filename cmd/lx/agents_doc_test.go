package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"testing"
)

func TestAgentsManualExamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are for a POSIX shell")
	}
	manual, err := os.ReadFile("../../docs/agents.md")
	examples := regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)").FindAllSubmatch(manual, -1)
	if len(examples) == 0 {
		t.Fatal("found no examples:", err)
	}
	environment := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	for _, example := range examples {
		cmd := exec.Command("sh", "-c", string(example[1]))
		cmd.Env = environment
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != string(example[2]) {
			t.Errorf("%s: got %q, %v; want %q", example[1], got, err, example[2])
		}
	}
}
