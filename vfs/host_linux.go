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

// fastOpener opens paths in one system call, where os.Root takes two for each
// directory on the way. The kernel keeps it inside the folder. It declines links
// and every failure, which os.Root then deals with.
type fastOpener struct {
	dir  *os.File
	path string
}

func newFastOpener(root *os.Root) fastOpener {
	absolute, err := filepath.Abs(root.Name())
	if err != nil {
		return fastOpener{}
	}
	dir, _ := root.Open(".") // Without it, every open is declined.
	return fastOpener{dir, absolute}
}

func (s fastOpener) close() { s.dir.Close() }

// open takes a path from the folder.
func (s fastOpener) open(inside string, flags uint64) (fd int, ok bool) {
	fd, err := unix.Openat2(int(s.dir.Fd()), inside, &unix.OpenHow{
		Flags:   flags | unix.O_RDONLY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	return fd, err == nil
}

func (s fastOpener) openAs(name string, flags uint64) (*os.File, bool) {
	inside := relative(name)
	fd, ok := s.open(inside, flags)
	if !ok {
		return nil, false
	}
	return os.NewFile(uintptr(fd), Child(s.path, inside)), true
}

// openDir returns a directory whose listing, unlike os.Root's, does not stat each entry.
func (s fastOpener) openDir(name string) (*os.File, bool) { return s.openAs(name, unix.O_DIRECTORY) }

func (s fastOpener) stat(name string) (fs.FileInfo, bool) {
	file, ok := s.openAs(name, unix.O_PATH)
	if !ok {
		return nil, false
	}
	defer file.Close()
	info, err := file.Stat()
	return info, err == nil
}

// load is Loader.Load for a path from the folder.
func (s fastOpener) load(inside string, buffer []byte) ([]byte, bool) {
	fd, ok := s.open(inside, unix.O_NONBLOCK)
	if !ok {
		return nil, false
	}
	defer unix.Close(fd)
	n, err := readAt(fd, buffer, 0)
	return buffer[:n], err == io.EOF //nolint:errorlint // It is never wrapped.
}

// openFile returns a regular file, which ends at the size that it has now.
func (s fastOpener) openFile(name string) (afero.File, bool) {
	fd, ok := s.open(relative(name), unix.O_NONBLOCK)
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
	return &hostFile{stubFile{name: name, info: info}, io.NewSectionReader(raw, 0, stat.Size), raw}, true
}

// descriptor is an open file without the poller and finalizer of an os.File.
type descriptor struct{ fd atomic.Int64 }

func (d *descriptor) ReadAt(p []byte, at int64) (int, error) { return readAt(int(d.fd.Load()), p, at) }

func readAt(fd int, p []byte, at int64) (n int, err error) {
	for n < len(p) {
		got, err := unix.Pread(fd, p[n:], at+int64(n))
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
