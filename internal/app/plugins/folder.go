package plugins

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/spf13/afero"

	"lx/vfs"
)

const (
	// maxData bounds a plugin's data directory.
	maxData = 1 << 30
	// entrySize is what a file or directory counts for, besides its bytes.
	entrySize = 4 << 10
)

type folder interface {
	afero.Fs
	io.Closer
}

// openFolder opens one of the host's. A limit of 0 is none.
func openFolder(dir string, writable bool, limit int64) (folder, error) {
	host, err := vfs.OpenHost(dir)
	if err != nil || !writable {
		return host, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, errors.Join(err, host.Close())
	}
	f := &writableFolder{Host: host, root: root}
	if limit > 0 {
		f.space = spaceOf(dir, limit)
	}
	return f, nil
}

// writableFolder adds the changes that FUSE asks for. No name or link leads out of it.
type writableFolder struct {
	*vfs.Host
	root  *os.Root
	space *space
}

func (f *writableFolder) Close() error { return errors.Join(f.Host.Close(), f.root.Close()) }

func (f *writableFolder) Remove(name string) error { return f.root.Remove("." + name) }

func (f *writableFolder) Rename(from, to string) error {
	if err := checkName(to); err != nil {
		return err
	}
	return f.root.Rename("."+from, "."+to)
}

// checkName refuses a name that a walk would pass over, with all that is below it.
func checkName(name string) error {
	if !utf8.ValidString(name) {
		return syscall.EILSEQ
	}
	return nil
}

func (f *writableFolder) Chmod(name string, mode fs.FileMode) error {
	if name == "/" {
		return syscall.EPERM // The next run must be able to open it.
	} else if info, err := f.Stat(name); err == nil && info.IsDir() {
		mode |= 0o700 // Or else its files could not be counted.
	}
	return f.root.Chmod("."+name, mode.Perm())
}

func (f *writableFolder) Chtimes(name string, accessed, modified time.Time) error {
	return f.root.Chtimes("."+name, accessed, modified)
}

func (f *writableFolder) Mkdir(name string, mode fs.FileMode) error {
	if err := checkName(name); err != nil {
		return err
	}
	return f.space.spend(entrySize, func() error { return f.root.Mkdir("."+name, mode.Perm()|0o700) })
}

// Open tracks a reader too, as it keeps a removed file on the disk.
func (f *writableFolder) Open(name string) (afero.File, error) {
	if f.space == nil {
		return f.Host.Open(name)
	}
	return f.OpenFile(name, os.O_RDONLY, 0)
}

func (f *writableFolder) OpenFile(name string, flag int, mode fs.FileMode) (afero.File, error) {
	var cost int64
	if info, err := f.Stat(name); err != nil && flag&os.O_CREATE != 0 {
		cost = entrySize
	} else if err == nil && !info.IsDir() && info.Mode()&(fs.ModeType|fs.ModeSetuid|fs.ModeSetgid) != 0 {
		return nil, syscall.EACCES
	}
	file := &folderFile{space: f.space}
	err := f.space.spend(cost, func() (err error) {
		file.File, err = f.root.OpenFile("."+name, flag, mode.Perm())
		return err
	})
	if err != nil {
		return nil, err
	}
	if f.space != nil {
		f.space.open.Store(file.File, nil)
	}
	return file, nil
}

// folderFile pays for what it grows by.
type folderFile struct {
	*os.File
	space *space
}

func (f *folderFile) growTo(size int64, change func() error) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return f.space.spend(max(size-info.Size(), 0), change)
}

func (f *folderFile) Write(p []byte) (count int, err error) {
	err = f.space.spend(int64(len(p)), func() error {
		count, err = f.File.Write(p)
		return err
	})
	return count, err
}

func (f *folderFile) WriteAt(p []byte, offset int64) (count int, err error) {
	err = f.growTo(offset+int64(len(p)), func() error {
		count, err = f.File.WriteAt(p, offset)
		return err
	})
	return count, err
}

func (f *folderFile) Truncate(size int64) error {
	return f.growTo(size, func() error { return f.File.Truncate(size) })
}

// Sync is called at each close, which should not wait for the disk.
func (f *folderFile) Sync() error { return nil }

func (f *folderFile) Close() error {
	if f.space != nil {
		f.space.open.Delete(f.File)
	}
	return f.File.Close()
}

// space bounds a directory. It counts down from a measurement, and measures again when that runs out. A nil one has no limit.
type space struct {
	dir   string
	limit int64
	// open has the open files, as keys. One that is removed still takes room.
	open sync.Map

	mu       sync.Mutex
	left     int64
	measured time.Time
}

// spaces lets the programs of one process share a count, by directory.
var spaces sync.Map

func spaceOf(dir string, limit int64) *space {
	shared, _ := spaces.LoadOrStore(dir, &space{dir: dir, limit: limit})
	return shared.(*space)
}

// recountAfter bounds how long other processes' files go unseen.
const recountAfter = 5 * time.Second

func (s *space) spend(bytes int64, change func() error) error {
	if s == nil || bytes == 0 {
		return change()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes > s.left || time.Since(s.measured) > recountAfter {
		s.left, s.measured = s.limit-sizeOf(s.dir), time.Now()
		for file := range s.open.Range {
			if info, err := file.(*os.File).Stat(); err == nil && isUnlinked(info) {
				s.left -= info.Size()
			}
		}
	}
	if bytes > s.left {
		return &vfs.LimitError{Limit: "the plugin's data limit of " + vfs.FormatBytes(s.limit)}
	}
	s.left -= bytes
	return change()
}

func sizeOf(dir string) (total int64) {
	root, err := os.OpenRoot(dir) // It reaches any depth, where a whole path would grow too long.
	if err != nil {
		return 0
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				total += entrySize + info.Size()
			}
		}
		return nil // What has gone meanwhile takes no room.
	})
	return total
}
