package kb_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lx/kb"
	"lx/kb/lexiang/emulator"
	"lx/shell"
	"lx/vfs"
	"lx/vfs/draft"
)

// world is an emulator and a cache that share a fake clock. Each run is a new process.
type world struct {
	*emulator.Server
	t       *testing.T
	clock   atomic.Int64
	options kb.Options
	drafts  *draft.Set
	root    string
	// connect makes the back end of a run.
	connect func() kb.Backend
}

func newWorld(t *testing.T, service emulator.Options) *world {
	w := &world{t: t, drafts: draft.InMemory()}
	w.clock.Store(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC).UnixNano())
	now, cacheDir := func() time.Time { return time.Unix(0, w.clock.Load()) }, t.TempDir()
	service.Now = now
	var err error
	if w.Server, err = emulator.New(nil, service); err != nil {
		t.Fatal(err)
	}
	_, w.root = w.AddSpace("Space")
	w.connect = func() kb.Backend { return w.Backend() }
	w.options = kb.Options{
		Spaces: []string{"Space"}, MaxAge: kb.DefaultMaxAge, Now: now,
		CacheDir: func(context.Context) (string, error) { return cacheDir, nil },
	}
	return w
}

func (w *world) wait(d time.Duration) { w.clock.Add(int64(d)) }

// run returns what a script printed, and its status unless that is 0. It counts calls afresh.
func (w *world) run(script string) string {
	w.t.Helper()
	w.ResetCalls()
	source := kb.New(w.connect(), w.options)
	defer source.Close()
	sh, err := shell.New(shell.Mount("/kb", vfs.NewOverlayOf(source, w.drafts, nil)))
	if err != nil {
		w.t.Fatal(err)
	}
	var out strings.Builder
	if status := sh.Run(w.t.Context(), shell.Script{Text: script, Stdout: &out, Stderr: &out}); status != 0 {
		fmt.Fprintf(&out, "status %d", status)
	}
	return out.String()
}

func (w *world) expect(script, want string) {
	w.t.Helper()
	if got := w.run(script); got != want {
		w.t.Errorf("%s\ngot  %q\nwant %q", script, got, want)
	}
}

func (w *world) expectFailure(script, reason string) {
	w.t.Helper()
	if got := w.run(script); !strings.Contains(got, reason) || !strings.Contains(got, "\nstatus ") || strings.Count(got, "\n") != 1 {
		w.t.Errorf("%s\ngot  %q\nwant one line with %q, and a failing status", script, got, reason)
	}
}

func (w *world) expectCalls(most int) {
	w.t.Helper()
	if calls := w.Calls(); calls.Total > most {
		w.t.Errorf("more than %d calls: %v", most, calls.Tools)
	}
}

func (w *world) pagesFetched() int { return w.Calls().Tools["block_list_block_children"] }
