package source

import (
	"io/fs"

	"github.com/spf13/afero"

	"lx/vfs"
)

// missing is /kb with no source: a directory that a shell can start in, and nothing more.
type missing struct{ vfs.Unwritable }

func (missing) Name() string { return "missing" }

func (missing) Stat(name string) (fs.FileInfo, error) {
	if vfs.Clean(name) == "/" {
		return &vfs.Info{FileName: "kb", FileSize: vfs.DirSize, FileMode: fs.ModeDir | 0o555}, nil
	}
	return nil, vfs.Fail("stat", name, ErrNone)
}

func (missing) Open(name string) (afero.File, error) { return nil, vfs.Fail("open", name, ErrNone) }

func (m missing) OpenFile(name string, _ int, _ fs.FileMode) (afero.File, error) { return m.Open(name) }
