package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/dev/oracle"
	"lx/shell"
	"lx/vfs"
)

const casesDir = "../../testdata/cases"

// recording is a script, and what bash 5.2 and the GNU tools did with it.
type recording struct {
	ID, Script, Stdout string
	Status             int
	Stderr, Unordered  bool
}

func recordings(t *testing.T) (all []recording) {
	t.Helper()
	for _, name := range []string{"cases.jsonl", "corners.jsonl", "more.jsonl", "found.jsonl"} {
		data, err := os.ReadFile(filepath.Join(casesDir, name))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var r recording
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				t.Fatal(err)
			}
			all = append(all, r)
		}
	}
	return all
}

func fixture(t *testing.T) *vfs.Memory {
	t.Helper()
	memory := vfs.NewMemory(nil)
	if err := oracle.Snapshot(t, afero.NewBasePathFs(afero.NewOsFs(), filepath.Join(casesDir, "kb"))).WriteTo(memory); err != nil {
		t.Fatal(err)
	}
	return memory
}

// comparable makes one U+FFFD of each run of bad bytes, which a recording cannot hold.
func (r recording) comparable(text string) []string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\ufffd", "\xff"), "\ufffd")
	lines := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")
	if r.Unordered {
		slices.Sort(lines)
	}
	return lines
}

func (r recording) replay(t *testing.T, base afero.Fs) {
	sh, err := shell.New(shell.Mount("/kb", vfs.NewOverlay(base, nil)))
	if err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	status := sh.Run(t.Context(), shell.Script{Text: r.Script, Stdout: &stdout, Stderr: &stderr})
	complained := slices.ContainsFunc(slices.Collect(strings.Lines(stderr.String())), func(line string) bool { return !strings.HasPrefix(line, "lx: note:") })
	if !slices.Equal(r.comparable(stdout.String()), r.comparable(r.Stdout)) || status != r.Status || complained != r.Stderr {
		t.Errorf("%s: %s\ngot  %q, status %d, %q\nwant %q, status %d", r.ID, r.Script, stdout.String(), status, stderr.String(), r.Stdout, r.Status)
	}
}

const (
	sealStart = "seal: start"
	sealEnd   = "seal: end"
)

func TestRecordedCases(t *testing.T) {
	all, base := recordings(t), fixture(t)
	_, _ = os.Stat(sealStart)
	for _, r := range all {
		r.replay(t, base)
	}
	_, _ = os.Stat(sealEnd)
}

// Between the marks that TestRecordedCases leaves in a trace, no system call names a path, a process or a socket.
func TestCasesTouchNothingOnTheHost(t *testing.T) {
	oracle.Need(t, "strace")
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("this machine lets no process trace another")
	}
	trace := filepath.Join(t.TempDir(), "trace")
	cmd := exec.Command("strace", "-f", "--seccomp-bpf", "-qq", "-e", "signal=none", "-e", "trace=%file,%network,execve,fork,vfork", "-o", trace, os.Args[0], "-test.run=^TestRecordedCases$")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	data, _ := os.ReadFile(trace)
	sealed := regexp.MustCompile(fmt.Sprintf(`(?s)%s[^\n]*\n(.*?)[^\n]*%s`, sealStart, sealEnd)).FindSubmatch(data)
	if sealed == nil {
		t.Fatal("the trace has no marks")
	}
	if calls := regexp.MustCompile(`(?m)^\d+ +\w+\(.*`).FindAll(sealed[1], 10); calls != nil {
		t.Errorf("scripts reached the host:\n%s", calls)
	}
}
