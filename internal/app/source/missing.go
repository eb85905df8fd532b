package source

import (
	"io/fs"

	"github.com/spf13/afero"

	"lx/vfs"
)

// missing stands for a source that is not there: a directory that a shell can start in, and nothing more.
type missing struct {
	vfs.Unwritable
	reason error
}

func (missing) Name() string { return "missing" }

func (m missing) Stat(name string) (fs.FileInfo, error) {
	if vfs.Clean(name) == "/" {
		return &vfs.Info{FileName: "kb", FileSize: vfs.DirSize, FileMode: fs.ModeDir | 0o555}, nil
	}
	return nil, vfs.Fail("stat", name, m.reason)
}

func (m missing) Open(name string) (afero.File, error) { return nil, vfs.Fail("open", name, m.reason) }

func (m missing) OpenFile(name string, _ int, _ fs.FileMode) (afero.File, error) { return m.Open(name) }
