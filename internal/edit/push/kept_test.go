package push_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"lx/internal/base/state"
	"lx/internal/edit/push"
	"lx/kb/publish"
	"lx/vfs"
	"lx/vfs/draft"
)

// bench is a folder with the file a.bin, and drafts over it.
type bench struct {
	*push.Repo
	t        *testing.T
	folder   string
	overlay  *vfs.Overlay
	warnings []string
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, folder: t.TempDir()}
	check(t, os.WriteFile(filepath.Join(b.folder, "a.bin"), []byte("first"), 0o644))
	host := must(vfs.OpenHost(b.folder))
	t.Cleanup(func() { host.Close() })
	b.overlay = vfs.NewOverlay(host, nil)
	b.Repo = &push.Repo{Tree: push.NewDrafts(t.Context(), b.overlay), Target: push.Folder{Dir: b.folder}, State: state.Dir(t.TempDir())}
	b.Warn = func(err error) { b.warnings = append(b.warnings, err.Error()) }
	return b
}

func (b *bench) writeAs(author draft.Author, name string, data []byte) {
	check(b.t, afero.WriteFile(b.overlay.Bind(draft.WithAuthor(b.t.Context(), author)), name, data, 0o644))
}

func (b *bench) pushed(data []byte) {
	b.t.Helper()
	b.writeAs(draft.Unnamed, "/a.bin", data)
	if failed := failures(b.Push(b.t.Context(), push.Request{})); failed != "" {
		b.t.Fatal(failed)
	}
}

func (b *bench) discardAll() error { return b.Keeper("reset").Discard(must(b.Tree.Changes())) }

func (b *bench) stored() (count int, size int64) {
	entries, _ := os.ReadDir(filepath.Join(b.State.Name(), "objects"))
	for _, entry := range entries {
		size += must(entry.Info()).Size()
	}
	return len(entries), size
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestEqualContentIsKeptOnce(t *testing.T) {
	b := newBench(t)
	b.pushed(noise(1, 1000))
	b.pushed(noise(2, 1000))
	b.writeAs(draft.Unnamed, "/a.bin", noise(1, 1000))
	check(t, b.discardAll())
	if count, _ := b.stored(); count != 3 {
		t.Errorf("%d objects for three texts", count)
	}
}

func TestTheOldestContentGoesPastTheCapButNoneOfVersion1(t *testing.T) {
	b := newBench(t)
	check(t, os.CopyFS(filepath.Join(b.State.Name(), "history"), os.DirFS("testdata/v1/history")))
	b.Cap = 1 << 20
	for i := range byte(20) {
		b.pushed(noise(i, 100<<10))
		if _, size := b.stored(); size > b.Cap {
			t.Fatalf("%d bytes after push %d", size, i)
		}
	}
	var kept []bool
	for _, record := range must(b.History()) {
		kept = append(kept, !must(record.Items())[0].Loaded().NotKept)
	}
	first := slices.Index(kept, false)
	if len(kept) != 21 || first < 7 || slices.Contains(kept[first:20], true) || !kept[20] || b.warnings != nil {
		t.Error(kept, b.warnings)
	}
}

func TestWhatHasNoRoomIsNamedAndTheSmallIsKept(t *testing.T) {
	b := newBench(t)
	b.Cap = 1 << 20
	b.writeAs(draft.Unnamed, "/huge", noise(0, 2<<20))
	b.writeAs(draft.Unnamed, "/small", []byte("work"))
	check(t, b.discardAll())
	kept := must(must(b.Discards())[0].Discarded())
	if len(must(b.Tree.Changes())) > 0 || len(kept) != 1 || kept[0].Path != "/small" || len(b.warnings) != 1 || !strings.Contains(b.warnings[0], `"huge"`) {
		t.Error(kept, b.warnings)
	}
}

func TestNothingIsDiscardedThatCannotBeKept(t *testing.T) {
	b := newBench(t)
	check(t, os.WriteFile(filepath.Join(b.State.Name(), "discards"), nil, 0o600))
	b.writeAs(draft.Unnamed, "/a.bin", []byte("work"))
	if err := b.discardAll(); err == nil || strings.Contains(err.Error(), b.State.Name()) || len(must(b.Tree.Changes())) != 1 {
		t.Error(err)
	}
}

func TestDiscardsLastThirtyDays(t *testing.T) {
	b := newBench(t)
	b.pushed([]byte("pushed"))
	for _, age := range []time.Duration{32, 29} {
		b.writeAs(draft.Unnamed, "/a.bin", fmt.Append(nil, age))
		check(t, b.discardAll())
		then, record := time.Now().Add(-age*24*time.Hour), must(b.Discards())[0]
		name := slices.Max(must(filepath.Glob(filepath.Join(b.State.Name(), "discards", "*"))))
		aged := bytes.Replace(must(os.ReadFile(name)), must(record.Time.MarshalText()), must(then.MarshalText()), 1)
		check(t, os.WriteFile(name, aged, 0o600))
		for _, object := range must(record.Discarded())[0].Objects {
			check(t, os.Chtimes(filepath.Join(b.State.Name(), "objects", string(object)), then, then))
		}
	}
	records := must(b.Discards())
	if count, _ := b.stored(); len(records) != 1 || count != 3 {
		t.Fatal(records, count)
	}
	check(t, b.Tree.BringBack(must(must(records[0].Discarded())[0].Snapshot())))
}

func TestADamagedHistoryStopsNoPush(t *testing.T) {
	for name, damage := range map[string]func(data []byte) []byte{
		"empty":      func([]byte) []byte { return nil },
		"first line": func(data []byte) []byte { return data[3:] },
		"short id":   func([]byte) []byte { return []byte(`{"version":2,"id":"a"}` + "\n") },
		"later lx":   func(data []byte) []byte { return bytes.Replace(data, []byte(`"version":2`), []byte(`"version":9`), 1) },
		"item":       func(data []byte) []byte { return append(data, "{}\nrubbish\n"...) },
	} {
		b := newBench(t)
		b.pushed([]byte("second"))
		file := filepath.Join(b.State.Name(), "history", "00000001")
		check(t, os.WriteFile(file, damage(must(os.ReadFile(file))), 0o600), os.WriteFile(filepath.Join(b.State.Name(), "history", "stray"), nil, 0o600))
		b.pushed([]byte("third"))
		records := must(b.History())
		if _, err := records[1].Items(); len(records) != 2 || !errors.Is(err, push.ErrDamaged) || strings.Contains(err.Error(), b.State.Name()) {
			t.Errorf("%s: %v %v", name, records, err)
		}
		if failed := failures(b.Revert(must(records[0].Items()), false)); failed != "" || string(must(vfs.ReadFile(b.overlay, "/a.bin"))) != "second" {
			t.Errorf("%s: %s", name, failed)
		}
	}
	b := newBench(t)
	check(t, os.WriteFile(filepath.Join(b.State.Name(), "history"), nil, 0o600))
	b.pushed([]byte("second"))
	if len(b.warnings) != 1 || strings.Contains(b.warnings[0], b.State.Name()) {
		t.Error(b.warnings)
	}
}

func TestADraftThatIsJoinedAfterItWasListedIsNotDiscarded(t *testing.T) {
	b := newBench(t)
	b.writeAs("ann", "/a.bin", []byte("ann"))
	listed := must(b.Tree.Changes())
	b.writeAs("bob", "/a.bin", []byte("ann and bob"))
	if err := b.Keeper("reset").Discard(listed); err == nil || string(must(vfs.ReadFile(b.overlay, "/a.bin"))) != "ann and bob" {
		t.Error(err)
	}
}

func TestADraftThatIsJoinedAfterItWasListedIsNotRemovedOrReplaced(t *testing.T) {
	b := newBench(t)
	b.writeAs("ann", "/new", []byte("ann"))
	files := must(b.Tree.(*push.Drafts).Guarded())
	b.writeAs("bob", "/a.bin", []byte("bob"))
	if files.Remove("/a.bin") == nil || files.Rename("/new", "/a.bin") == nil || files.Remove("/new") != nil {
		t.Error(must(b.Tree.Changes()))
	}
}

// beforeJob runs something before each job of a push.
type beforeJob struct {
	publish.Target
	run func()
}

func (b beforeJob) Do(ctx context.Context, job *publish.Job) (publish.Result, error) {
	b.run()
	return b.Target.Do(ctx, job)
}

func TestADraftThatIsJoinedDuringAPushIsNotSent(t *testing.T) {
	b := newBench(t)
	b.writeAs("ann", "/a.bin", []byte("ann"))
	b.writeAs("ann", "/new", []byte("ann"))
	check(t, b.Tree.Mark(must(b.Tree.Changes()), true))
	b.Target = beforeJob{b.Target, func() { b.writeAs("bob", "/new", []byte("bob")) }}
	outcomes := must(b.Push(t.Context(), push.Request{Allowed: func(c push.Change) bool { return c.Authors.Only("ann") }}))
	if _, err := os.Stat(filepath.Join(b.folder, "new")); err == nil || outcomes[0].Err != nil || !errors.Is(outcomes[1].Err, push.ErrJoined) {
		t.Error(outcomes)
	}
}
