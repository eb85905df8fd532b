package vfs_test

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/afero"

	"lx/internal/dev/oracle"
	"lx/vfs"
)

func viewOf(t *testing.T, fsys afero.Fs) *vfs.View {
	t.Helper()
	table := vfs.NewTable()
	must(t, table.Mount("/kb", fsys))
	must(t, table.Mount("/tmp", vfs.NewMemory(nil)))
	return table.View(t.Context(), "/kb")
}

func memoryOf(t *testing.T, files oracle.Files) *vfs.Memory {
	memory := vfs.NewMemory(nil)
	must(t, files.WriteTo(memory))
	return memory
}

func steps(walk iter.Seq[*vfs.Entry], skip string) string {
	var seen []string
	for entry := range walk {
		switch {
		case entry.Err != nil:
			seen = append(seen, entry.Path+"!")
		case entry.Leaving:
			seen = append(seen, entry.Path+"^")
		default:
			seen = append(seen, entry.Path)
		}
		if entry.Path == skip {
			entry.Skip()
		}
	}
	return strings.Join(seen, " ")
}

func TestWalk(t *testing.T) {
	view := viewOf(t, memoryOf(t, startingFiles))
	for _, test := range []struct {
		walk             vfs.Walk
		root, skip, want string
	}{
		{vfs.Walk{}, ".", "", ". ./a ./a/a ./a/b ./a/b/c ./b ./c"},
		{vfs.Walk{}, "a/", "a/b", "a/ a/a a/b"},
		{vfs.Walk{Levels: 2}, "/", "", "/ /kb /tmp"},
		{vfs.Walk{Leave: true}, "a", "", "a a/a a/b a/b/c a/b^ a^"},
		{vfs.Walk{}, "gone", "", "gone!"},
	} {
		if got := steps(test.walk.From(view, test.root), test.skip); got != test.want {
			t.Errorf("%+v from %s: got %q, want %q", test.walk, test.root, got, test.want)
		}
	}
}

func TestViewErrors(t *testing.T) {
	view := viewOf(t, memoryOf(t, startingFiles))
	stat := func(name string) error { _, err := view.Stat(name); return err }
	for want, errs := range map[syscall.Errno][]error{
		syscall.ENOENT:  {stat(""), stat("gone/../b")},
		syscall.ENOTDIR: {stat("b/"), stat("b/."), stat("b/../b")},
		syscall.EXDEV:   {view.Rename("b", "/tmp/b")},
		syscall.EBUSY:   {view.Remove("/tmp")},
		syscall.EROFS:   {view.Mkdir("/etc", 0o755)},
	} {
		for _, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	}
}

func TestLinksCannotLeadOutOfAHostFolder(t *testing.T) {
	outer := folderOf(t, oracle.Files{"secret": "s", "in/page": "p"}).dir
	for name, target := range map[string]string{"up": "../secret", "absolute": outer + "/secret", "dir": "..", "ok": "page", "loop": "."} {
		if err := os.Symlink(target, filepath.Join(outer, "in", name)); err != nil {
			t.Skip(err)
		}
	}
	host := hostOf(t, filepath.Join(outer, "in"))
	overlay := vfs.NewOverlay(host, nil)
	must(t, write(overlay, "/ok", os.O_APPEND, "+"))
	for fsys, want := range map[afero.Fs]string{host: "p", overlay: "p+"} {
		view := viewOf(t, fsys)
		for _, name := range []string{"up", "absolute", "dir/secret", "../secret"} {
			if data, err := vfs.ReadFile(view, name); err == nil {
				t.Errorf("%s: read %q through %s", fsys.Name(), data, name)
			}
		}
		if data, err := vfs.ReadFile(view, "loop/page"); string(data) != want {
			t.Errorf("%s: got %q, %v", fsys.Name(), data, err)
		}
		if got := steps(vfs.Walk{Follow: true}.From(view, "."), ""); !strings.Contains(got, "./loop ./loop! ") {
			t.Errorf("%s: the loop is not reported in %q", fsys.Name(), got)
		}
	}
}

// slowFs takes a second over the first listing of each directory.
type slowFs struct {
	*vfs.Memory
	listed sync.Map
}

func (s *slowFs) Cold(name string) bool {
	_, listed := s.listed.Load(name)
	return !listed
}

func (s *slowFs) ReadDir(name string) ([]fs.DirEntry, error) {
	ready, _ := s.listed.LoadOrStore(name, time.Now().Add(time.Second))
	time.Sleep(time.Until(ready.(time.Time)))
	return s.Memory.ReadDir(name)
}

func TestWalkListsRemoteDirectoriesAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := oracle.Files{}
		for n := range 1000 {
			files[string([]byte{'a' + byte(n/100), '/', 'a' + byte(n/10%10), '/', 'a' + byte(n%10), '/'})] = ""
		}
		start := time.Now()
		got := steps(vfs.Walk{}.From(viewOf(t, &slowFs{Memory: memoryOf(t, files)}), "."), "")
		if rounds := time.Since(start) / time.Second; strings.Count(got, " ") != 1110 || rounds > 45 {
			t.Errorf("%d directories took %d rounds of calls", strings.Count(got, " "), rounds)
		}
	})
}

func TestAheadKeepsOrderAndStopsWithItsReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		items := make([]int, 5000)
		for i := range items {
			items[i] = i
		}
		var loads atomic.Int64
		load := func(_ *vfs.View, item int) int {
			loads.Add(1)
			time.Sleep(time.Second + time.Duration(item%7)*time.Millisecond)
			return item
		}
		view, start := viewOf(t, vfs.NewMemory(nil)), time.Now()
		var got []int
		for _, result := range vfs.Ahead(view, vfs.Each(items), load, nil) {
			got = append(got, result)
		}
		if rounds := int(time.Since(start) / time.Second); !slices.Equal(got, items) || rounds > len(items)/vfs.MaxFetches+5 {
			t.Errorf("%d results in %d rounds", len(got), rounds)
		}
		loads.Store(0)
		for range vfs.Ahead(view, vfs.Each(items), load, nil) {
			break
		}
		if loads.Load() > 2*vfs.MaxFetches {
			t.Errorf("%d loads for one result", loads.Load())
		}
	})
}

func TestAheadPassesOnAPanic(t *testing.T) {
	defer func() {
		if got := recover(); got != "boom" {
			t.Errorf("recovered %v", got)
		}
	}()
	view := vfs.NewTable().View(context.Background(), "/")
	for range vfs.Ahead(view, vfs.Each([]int{1}), func(*vfs.View, int) int { panic("boom") }, nil) {
		t.Error("got a result")
	}
}
