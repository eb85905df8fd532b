package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	top, _ := filepath.Glob("../../*.md")
	docs, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, name := range append(top, docs...) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

// Each "$ " line of a console block prints what follows it. One that does not
// name lx is a script for the demo.
func TestManualTranscripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are for a POSIX shell")
	}
	block, step := regexp.MustCompile("(?ms)^```console\n(.*?)^```"), regexp.MustCompile(`(?m)^\$ (.*)\n((?:[^$].*\n)*)`)
	callsLx, ran := regexp.MustCompile(`\blx `), 0
	for name, text := range manualPages(t) {
		environment := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LX_MCP_URL=http://127.0.0.1:1/mcp"}
		for _, transcript := range block.FindAllStringSubmatch(text, -1) {
			for _, example := range step.FindAllStringSubmatch(transcript[1], -1) {
				cmd := exec.Command("lx", "sh", "--demo", "-c", example[1])
				if callsLx.MatchString(example[1]) {
					cmd = exec.Command("sh", "-c", example[1])
				}
				cmd.Env = environment
				if got, _ := cmd.CombinedOutput(); string(got) != example[2] {
					t.Errorf("%s: %s\ngot  %q\nwant %q", name, example[1], got, example[2])
				}
				ran++
			}
		}
	}
	if ran == 0 {
		t.Error("found no examples")
	}
}

func TestManualLinks(t *testing.T) {
	code, link := regexp.MustCompile("(?s)````.*?````|```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`)
	punctuation := regexp.MustCompile(`[^\pL\pN\n #-]`)
	for name, text := range manualPages(t) {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(name), found[1]))
			anchors := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(target)), ""), " ", "-")
			if err != nil || found[2] != "" && !strings.Contains(anchors, "#-"+found[2]+"\n") {
				t.Errorf("%s: the link %s leads nowhere", name, found[0])
			}
		}
	}
}
