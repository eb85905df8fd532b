package files

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/dev/oracle"
	"lx/vfs"
)

// somePages is a source in which T.mdx and T/ are one entry.
type somePages struct{ afero.Fs }

type pageInfo struct {
	fs.FileInfo
	path string
}

func (p pageInfo) ID() string { return p.path }

func (p pageInfo) Identity() vfs.Identity {
	if p.IsDir() {
		return vfs.Identity{ID: p.path, Entry: p.path, Twins: []string{".mdx"}}
	}
	return vfs.Identity{ID: p.path, Entry: strings.TrimSuffix(p.path, ".mdx"), Suffix: ".mdx", Twins: []string{""}}
}

func (p somePages) Stat(name string) (fs.FileInfo, error) {
	info, err := p.Fs.Stat(name)
	if err != nil {
		return nil, err
	}
	return pageInfo{info, name}, nil
}

func (p somePages) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := vfs.ReadDir(p.Fs, name)
	for i, entry := range entries {
		info, _ := p.Stat(path.Join(name, entry.Name()))
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}

func TestAPageAndItsChildrenAreOneEntry(t *testing.T) {
	const (
		untouched = "T.mdx T/ T/U.mdx T/U/ T/U/V.mdx dest/"
		moved     = "dest/ dest/T.mdx dest/T/ dest/T/U.mdx dest/T/U/ dest/T/U/V.mdx"
	)
	for _, test := range []struct {
		line, left string
		status     int
	}{
		{"mv T.mdx T dest/", moved, 0},
		{"mv T T.mdx dest", moved, 0},
		{"mv T.mdx dest", moved, 0},
		{"mv T.mdx T.mdx dest", moved, 1},
		{"mv T.mdx T /tmp", "dest/", 0},
		{"rm -r T.mdx T", "dest/", 0},
		{"rm -r T T.mdx", "dest/", 0},
		{"rm -rf T.mdx", untouched, 1},
	} {
		source := vfs.NewMemory(vfs.NewQuota(1 << 20))
		if err := (oracle.Files{"T.mdx": "t", "T/U.mdx": "u", "T/U/V.mdx": "v", "dest/": ""}).WriteTo(source); err != nil {
			t.Fatal(err)
		}
		bench := oracle.Bench{Commands: Commands, Mount: vfs.NewOverlay(somePages{source}, nil)}
		got := bench.Run(t, "", oracle.Words(test.line)...)
		if left := strings.Join(slices.Sorted(maps.Keys(oracle.Snapshot(t, bench.Mount))), " "); got.Status != test.status || left != test.left {
			t.Errorf("%s: %s, left %s", test.line, got, left)
		}
	}
}
