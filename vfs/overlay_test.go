package vfs_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lx/internal/dev/oracle"
	"lx/vfs"
)

func read(t *testing.T, overlay *vfs.Overlay, name string) string {
	t.Helper()
	data, err := vfs.ReadFile(overlay, name)
	must(t, err)
	return string(data)
}

func TestWaysToSaveAreEdits(t *testing.T) {
	save := func(o *vfs.Overlay, name string) error { return write(o, name, os.O_CREATE|os.O_TRUNC, "new") }
	for way, edit := range map[string]func(*vfs.Overlay) error{
		"in place":          func(o *vfs.Overlay) error { return save(o, "/b") },
		"move over":         func(o *vfs.Overlay) error { return errors.Join(save(o, "/t"), o.Rename("/t", "/b")) },
		"remove and create": func(o *vfs.Overlay) error { return errors.Join(o.Remove("/b"), save(o, "/b")) },
		"backup":            func(o *vfs.Overlay) error { return errors.Join(o.Rename("/b", "/b~"), save(o, "/b"), o.Remove("/b~")) },
	} {
		overlay := vfs.NewOverlay(memoryOf(t, startingFiles), nil)
		must(t, edit(overlay))
		drafts := overlay.Drafts().All()
		if len(drafts) != 1 || drafts[0].ID != "/b" || drafts[0].Placed() || read(t, overlay, "/b") != "new" {
			t.Fatalf("%s: drafts are %+v", way, drafts)
		}
		if base, _ := overlay.Drafts().Read(drafts[0].Base); string(base) != "3" {
			t.Errorf("%s: the base is %q", way, base)
		}
		must(t, write(overlay, "/b", os.O_TRUNC, "3"))
		if drafts := overlay.Drafts().All(); len(drafts) != 0 {
			t.Errorf("%s: undoing the edit leaves %+v", way, drafts)
		}
	}
}

func TestProcessesKeepEachOthersDrafts(t *testing.T) {
	const processes, lines = 6, 20
	base, state := memoryOf(t, oracle.Files{"shared": "start\n"}), t.TempDir()
	var group sync.WaitGroup
	for process := range processes {
		group.Go(func() {
			overlay := vfs.NewOverlayOf(base, draftsIn(state), nil)
			for line := range lines {
				text := fmt.Sprintln(process, line)
				if err := errors.Join(
					write(overlay, "/shared", os.O_APPEND, text),
					write(overlay, fmt.Sprint("/own", process), os.O_CREATE|os.O_APPEND, text),
					overlay.Drafts().Flush(),
				); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	overlay := vfs.NewOverlayOf(base, draftsIn(state), nil)
	if got := strings.Count(read(t, overlay, "/shared"), "\n"); got != 1+processes*lines {
		t.Errorf("the shared file has %d lines", got)
	}
	for process := range processes {
		if got := strings.Count(read(t, overlay, fmt.Sprint("/own", process)), "\n"); got != lines {
			t.Errorf("file %d has %d lines", process, got)
		}
	}
	if blobs, _ := filepath.Glob(filepath.Join(state, "drafts", "blobs", "*")); len(blobs) != processes+2 { // The tails, and the text that the shared one follows.
		t.Errorf("%d blobs are left", len(blobs))
	}
}

func TestACutWriteLosesOnlyItselfAndDamageIsLoud(t *testing.T) {
	base, state := memoryOf(t, startingFiles), t.TempDir()
	reopen := func() *vfs.Overlay { return vfs.NewOverlayOf(base, draftsIn(state), nil) }
	log := filepath.Join(state, "drafts", "log")
	must(t, write(reopen(), "/b", os.O_TRUNC, "first"))
	must(t, write(reopen(), "/a/a", os.O_TRUNC, "cut"))
	data, _ := os.ReadFile(log)
	must(t, os.WriteFile(log, data[:len(data)-9], 0o600))
	must(t, write(reopen(), "/a/b/c", os.O_TRUNC, "last"))
	if got := read(t, reopen(), "/b") + read(t, reopen(), "/a/a") + read(t, reopen(), "/a/b/c"); got != "first1last" {
		t.Errorf("got %q", got)
	}
	must(t, os.WriteFile(log, []byte(strings.Replace(string(data), "put", "pot", 1)), 0o600))
	if _, err := reopen().Stat("/b"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func TestAWritePastTheLimitKeepsTheDraft(t *testing.T) {
	overlay := vfs.NewOverlay(memoryOf(t, startingFiles), vfs.NewQuota(10))
	must(t, write(overlay, "/b", os.O_TRUNC, "good"))
	err := write(overlay, "/b", os.O_TRUNC, "far too long to hold")
	if _, limited := errors.AsType[*vfs.LimitError](err); !limited || read(t, overlay, "/b") != "good" {
		t.Errorf("got %v, and %q", err, read(t, overlay, "/b"))
	}
}
