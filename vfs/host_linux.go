package vfs

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/spf13/afero"
	"golang.org/x/sys/unix"
)

// shortcut opens paths in one system call, where os.Root takes two for each
// directory on the way. The kernel keeps it inside the folder. It declines links
// and every failure, which os.Root then deals with.
type shortcut struct {
	dir  *os.File
	path string
}

func newShortcut(root *os.Root) shortcut {
	absolute, err := filepath.Abs(root.Name())
	if err != nil {
		return shortcut{}
	}
	dir, _ := root.Open(".") // Without it, every open is declined.
	return shortcut{dir, absolute}
}

func (s shortcut) close() { s.dir.Close() }

func (s shortcut) open(name string, flags uint64) (fd int, ok bool) {
	fd, err := unix.Openat2(int(s.dir.Fd()), relative(name), &unix.OpenHow{
		Flags:   flags | unix.O_RDONLY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	return fd, err == nil
}

// openDir returns a directory whose listing, unlike os.Root's, does not stat each entry.
func (s shortcut) openDir(name string) (*os.File, bool) {
	fd, ok := s.open(name, unix.O_DIRECTORY)
	if !ok {
		return nil, false
	}
	return os.NewFile(uintptr(fd), path.Join(s.path, relative(name))), true
}

// openFile returns a regular file, which ends at the size that it has now.
func (s shortcut) openFile(name string) (afero.File, bool) {
	fd, ok := s.open(name, unix.O_NONBLOCK)
	if !ok {
		return nil, false
	}
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Size == 0 {
		unix.Close(fd)
		return nil, false
	}
	info := &Info{path.Base(name), stat.Size, fs.FileMode(stat.Mode).Perm(), time.Unix(stat.Mtim.Unix())}
	raw := new(descriptor)
	raw.fd.Store(int64(fd))
	return &hostFile{inertFile{name: name, info: info}, io.NewSectionReader(raw, 0, stat.Size), raw}, true
}

// descriptor is an open file without the poller and finalizer of an os.File.
type descriptor struct{ fd atomic.Int64 }

func (d *descriptor) ReadAt(p []byte, at int64) (n int, err error) {
	for n < len(p) {
		got, err := unix.Pread(int(d.fd.Load()), p[n:], at+int64(n))
		switch {
		case err == unix.EINTR: //nolint:errorlint // A system call's error is never wrapped.
		case err != nil:
			return n, err
		case got == 0:
			return n, io.EOF
		default:
			n += got
		}
	}
	return n, nil
}

func (d *descriptor) Close() error { return unix.Close(int(d.fd.Swap(-1))) }
