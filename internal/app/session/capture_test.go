package session

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"lx/internal/app/source"
	"lx/shell"
	"lx/vfs"
)

func newCapture(t *testing.T, budget int, maxMemory int64) Capture {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	limits := shell.DefaultLimits()
	limits.MaxMemory = maxMemory
	s, err := Open(t.Context(), Options{Source: source.Options{Demo: true}, Limits: limits})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return Capture{Session: s, Budget: budget, Lasting: true}
}

func TestWhatIsCutIsAPrefixAndTheFileHoldsAll(t *testing.T) {
	c, random := newCapture(t, 0, 1<<20), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text strings.Builder
		for range random.IntN(60) {
			text.WriteString([]string{"a", "中", "😀", "\n", "\r\n", "word "}[random.IntN(6)])
		}
		c.Budget = 1 + random.IntN(100)
		all, got := text.String(), c.Run(t.Context(), shell.Script{Text: "cat", Stdin: strings.NewReader(text.String())})
		if len(got.Stdout) > c.Budget || !strings.HasPrefix(all, got.Stdout) || !utf8.ValidString(got.Stdout) || got.Truncated != (len(all) > c.Budget) {
			t.Fatalf("%q in %d bytes: %+v", all, c.Budget, got)
		}
		if !got.Truncated {
			continue
		}
		if strings.Contains(all[:c.Budget], "\n") && !strings.HasSuffix(got.Stdout, "\n") {
			t.Fatalf("%q is not cut at a line", got.Stdout)
		}
		wantText(t, got.Stderr, fmt.Sprintf(" %d bytes are not shown", len(all)-len(got.Stdout)))
		if kept, err := vfs.ReadFile(c.Session.Files(t.Context()), regexp.MustCompile(`/tmp/\S+`).FindString(got.Stderr)); string(kept) != all {
			t.Fatalf("kept %q (%v), want %q", kept, err, all)
		}
	}
}

func TestRemarks(t *testing.T) {
	for script, want := range map[string][]string{
		`seq 1000; echo oops >&2`:        {"oops\n", "stdout is cut at line 128 of 1000", "/tmp/lx-output/1.stdout"},
		`seq 1000 >&2`:                   {"stderr is cut", "/tmp/lx-output/1.stderr"},
		`yes`:                            {"stopped: limit of 128 KiB on stdout"},
		`yes >&2`:                        {"stopped: limit of 128 KiB on stderr"},
		`seq 1000 >&2; f() { f; }; f`:    {"stderr is cut", "nesting limit"},
		`printf '\xff'`:                  {"not UTF-8"},
		`touch /tmp/lx-output; seq 1000`: {"could not be kept"},
		`seq 20000; head -c 990000 /dev/zero >~/x`: {"could not be kept", "--max-memory"},
	} {
		wantText(t, newCapture(t, 405, 1<<20).Run(t.Context(), shell.Script{Text: script}).Stderr, want...)
	}
}

func TestOldOutputsMakeRoomForNewOnes(t *testing.T) {
	c := newCapture(t, 100, 1<<20)
	for range 20 {
		wantText(t, c.Run(t.Context(), shell.Script{Text: "seq 20000"}).Stderr, "all of it is in")
	}
	if got := c.Run(t.Context(), shell.Script{Text: "ls " + overflowDir}); got.Stdout != "19.stdout\n20.stdout\n" {
		t.Errorf("got %+v", got)
	}
}

func TestText(t *testing.T) {
	for want, result := range map[string]Result{
		"a":                                 {Stdout: "a"},
		"[exit status 0]\n":                 {},
		"a\n[stderr]\nb\n[exit status 2]\n": {Stdout: "a", Stderr: "b", Status: 2},
		"a\n[session s]\n":                  {Stdout: "a\n", Session: "s"},
	} {
		if got := result.Text(); got != want {
			t.Errorf("%+v reads %q, want %q", result, got, want)
		}
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
