package meta_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/afero"

	"lx/commands/internal/files"
	"lx/commands/internal/find"
	"lx/commands/internal/inspect"
	"lx/commands/internal/list"
	"lx/internal/dev/oracle"
	"lx/vfs"
)

const (
	latency = 50 * time.Millisecond
	dirs    = 100
	pages   = 2 * dirs
)

// remote is a file system whose pages take a while to fetch, once. Whatever is called "bad" fails.
type remote struct {
	afero.Fs
	mu      sync.Mutex
	fetched map[string]bool
}

type page struct {
	*vfs.Info
	fetch func() error
}

type pageEntry struct{ page }

func (p page) FetchSize() (int64, error)       { return p.FileSize, p.fetch() }
func (p pageEntry) Info() (fs.FileInfo, error) { return p.page, nil }

var errDown = errors.New("the server is down")

func (r *remote) Cold(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return path.Ext(name) == ".mdx" && !r.fetched[name]
}

func (r *remote) fetch(name string) error {
	if !r.Cold(name) {
		return nil
	}
	if time.Sleep(latency); strings.Contains(name, "bad") {
		return errDown
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fetched[name] = true
	return nil
}

func (r *remote) Stat(name string) (fs.FileInfo, error) {
	info, err := r.Fs.Stat(name)
	if err != nil || info.IsDir() {
		return info, err
	}
	return pageEntry{page{info.(*vfs.Info), func() error { return r.fetch(name) }}}, nil
}

func (r *remote) ReadDir(name string) ([]fs.DirEntry, error) {
	if strings.Contains(name, "bad") {
		return nil, errDown
	}
	entries, err := vfs.ReadDir(r.Fs, name)
	for i, entry := range entries {
		info, _ := r.Stat(path.Join(name, entry.Name()))
		entries[i] = info.(fs.DirEntry)
	}
	return entries, err
}

func (r *remote) Open(name string) (afero.File, error) {
	if err := r.fetch(name); err != nil {
		return nil, err
	}
	return r.Fs.Open(name)
}

// run returns what a command gave, how many pages it fetched, and how long that took on a fake clock.
func run(t *testing.T, tree oracle.Files, line string) (result oracle.Result, fetched int, took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		source := &remote{Fs: vfs.NewMemory(vfs.NewQuota(1 << 30)), fetched: map[string]bool{}}
		if err := tree.WriteTo(source.Fs); err != nil {
			t.Fatal(err)
		}
		bench := oracle.Bench{Commands: slices.Concat(files.Commands, find.Commands, inspect.Commands, list.Commands), Mount: source}
		start := time.Now()
		result = bench.Run(t, "", oracle.Words(line)...)
		fetched, took = len(source.fetched), time.Since(start)
	})
	return result, fetched, took
}

func TestOnlyNeededPagesAreFetchedAndInParallel(t *testing.T) {
	tree, names := oracle.Files{}, ""
	for i := range dirs {
		tree[fmt.Sprintf("%02d/a.mdx", i)], tree[fmt.Sprintf("%02d/b.mdx", i)] = "text", ""
		names += fmt.Sprintf(" %02d/a.mdx", i)
	}
	for line, want := range map[string]int{
		"ls -RFt": 0, "find . -name a* -mtime -1 -printf %p%m%t": 0, "tree -pD": 0, "fd a": 0, "stat -c %y" + names: 0, "du --inodes": 0,
		"ls -lR": pages, "ls -Rsr": pages, "find . -empty": pages, "find . -ls": pages, "tree -s": pages, "tree --du": pages, "du -s": pages, "cp -r . /tmp/copy": pages,
		"find . -name a* -size +0": dirs, "fd a -S +1b": dirs, "stat" + names: dirs, "ls -S" + names: dirs, "cp --parents" + names + " /tmp": dirs,
		"find . -name [0-4]? -prune -o -printf %s": pages / 2, "du --exclude=b*": dirs, "tree -s -I b*": dirs, "ls -l 00": 2,
		"find . -name a* -exec file {} ;": dirs, "fd a -x file": dirs, "find . -type f -exec basename {} ;": 0, "find . -type f -exec rm {} ;": 0,
	} {
		got, fetched, took := run(t, tree, line)
		if got.Status != 0 || fetched != want || took > time.Duration(2+want/16)*latency {
			t.Errorf("%.40s fetched %d pages in %v, want %d: %.100s", line, fetched, took, want, got)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	check := func(tree oracle.Files, lines ...string) {
		for _, line := range lines {
			got, _, _ := run(t, tree, line)
			if got.Status == 0 || !strings.Contains(got.Stderr, "bad") || !strings.Contains(got.Stderr, errDown.Error()) {
				t.Errorf("%s: %s", line, got)
			}
		}
	}
	check(oracle.Files{"a.mdx": "", "bad.mdx": "text"}, "ls -l", "ls -S", "find -size +1", "find -printf %s", "tree -h", "fd -te", "du", "stat bad.mdx", "cp -r . /tmp/x", "file bad.mdx")
	check(oracle.Files{"bad/a.mdx": ""}, "ls -R", "ls bad", "find", "tree", "tree -J bad", "fd", "du", "cp -r . /tmp/x", "rm -r bad", "chmod -R 700 .")
}
