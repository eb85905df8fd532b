package vfs

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/spf13/afero"
)

// Unwritable is embedded by a read-only file system, whose changes all fail with EROFS.
type Unwritable struct{}

func (Unwritable) unwritable() {}

// ReadOnly reports whether name is on a mount that is [Unwritable].
func (v *View) ReadOnly(name string) bool {
	fsys, _, _ := v.Mounted(name)
	_, unwritable := fsys.(interface{ unwritable() })
	return unwritable
}

// Create fails.
func (Unwritable) Create(name string) (afero.File, error) {
	return nil, Fail("open", name, syscall.EROFS)
}

// Mkdir fails.
func (Unwritable) Mkdir(name string, _ fs.FileMode) error { return Fail("mkdir", name, syscall.EROFS) }

// MkdirAll fails.
func (u Unwritable) MkdirAll(name string, mode fs.FileMode) error { return u.Mkdir(name, mode) }

// Remove fails.
func (Unwritable) Remove(name string) error { return Fail("remove", name, syscall.EROFS) }

// RemoveAll fails.
func (u Unwritable) RemoveAll(name string) error { return u.Remove(name) }

// Rename fails.
func (Unwritable) Rename(name, _ string) error { return Fail("rename", name, syscall.EROFS) }

// Chmod fails.
func (Unwritable) Chmod(name string, _ fs.FileMode) error { return Fail("chmod", name, syscall.EROFS) }

// Chown fails.
func (Unwritable) Chown(name string, _, _ int) error { return Fail("chown", name, syscall.EROFS) }

// Chtimes fails.
func (Unwritable) Chtimes(name string, _, _ time.Time) error {
	return Fail("chtimes", name, syscall.EROFS)
}

// Writes reports whether flags of os.OpenFile ask for any change.
func Writes(flag int) bool {
	return flag&(os.O_WRONLY|os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND) != 0
}

// OpenReadOnly is OpenFile for a read-only file system.
func OpenReadOnly(fsys afero.Fs, name string, flag int) (afero.File, error) {
	if Writes(flag) {
		return nil, Fail("open", name, syscall.EROFS)
	}
	return fsys.Open(name)
}

// stubFile is an open file whose methods all fail. Real files embed it and add what does.
type stubFile struct {
	name    string
	info    fs.FileInfo
	readErr syscall.Errno
}

func (f *stubFile) Name() string                       { return f.name }
func (f *stubFile) Stat() (fs.FileInfo, error)         { return f.info, nil }
func (f *stubFile) Close() error                       { return nil }
func (f *stubFile) Sync() error                        { return nil }
func (f *stubFile) Read([]byte) (int, error)           { return 0, Fail("read", f.name, f.readErr) }
func (f *stubFile) ReadAt([]byte, int64) (int, error)  { return 0, Fail("read", f.name, f.readErr) }
func (f *stubFile) Seek(int64, int) (int64, error)     { return 0, Fail("seek", f.name, syscall.ESPIPE) }
func (f *stubFile) Write([]byte) (int, error)          { return 0, f.Truncate(0) }
func (f *stubFile) WriteAt([]byte, int64) (int, error) { return 0, f.Truncate(0) }
func (f *stubFile) WriteString(string) (int, error)    { return 0, f.Truncate(0) }
func (f *stubFile) Truncate(int64) error               { return Fail("write", f.name, syscall.EBADF) }
func (f *stubFile) Readdir(int) ([]fs.FileInfo, error) {
	return nil, Fail("readdir", f.name, syscall.ENOTDIR)
}
func (f *stubFile) Readdirnames(int) ([]string, error) {
	return nil, Fail("readdir", f.name, syscall.ENOTDIR)
}

type bytesFile struct {
	stubFile
	data   []byte
	reader bytes.Reader
}

// OpenBytes is a read-only open file that holds data.
func OpenBytes(name string, info fs.FileInfo, data []byte) afero.File {
	f := &bytesFile{stubFile: stubFile{name: name, info: info}, data: data}
	f.reader.Reset(data)
	return f
}

func (f *bytesFile) Read(p []byte) (int, error)               { return f.reader.Read(p) }
func (f *bytesFile) ReadAt(p []byte, at int64) (int, error)   { return f.reader.ReadAt(p, at) }
func (f *bytesFile) Seek(at int64, whence int) (int64, error) { return f.reader.Seek(at, whence) }

func (f *bytesFile) Rest() ([]byte, error) {
	rest := f.data[len(f.data)-f.reader.Len():]
	_, err := f.reader.Seek(0, io.SeekEnd)
	return rest, err
}

type streamFile struct {
	stubFile
	reader io.Reader
	writer io.Writer
	closer io.Closer
}

// OpenStream is an open file that cannot seek, such as a pipe or a download.
// Any of reader, writer and closer may be nil.
func OpenStream(name string, info fs.FileInfo, reader io.Reader, writer io.Writer, closer io.Closer) afero.File {
	return &streamFile{stubFile{name, info, syscall.ESPIPE}, reader, writer, closer}
}

func (f *streamFile) Read(p []byte) (int, error) {
	if f.reader == nil {
		return 0, Fail("read", f.name, syscall.EBADF)
	}
	return f.reader.Read(p)
}

func (f *streamFile) Write(p []byte) (int, error) {
	if f.writer == nil {
		return f.stubFile.Write(p)
	}
	return f.writer.Write(p)
}

func (f *streamFile) WriteString(s string) (int, error) { return f.Write([]byte(s)) }

func (f *streamFile) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

type dirFile struct {
	stubFile
	fsys   DirReader
	listed bool
	unread []fs.DirEntry
}

// OpenDir is an open directory that lists itself through fsys when first read.
func OpenDir(fsys DirReader, name string, info fs.FileInfo) afero.File {
	return &dirFile{stubFile: stubFile{name, info, syscall.EISDIR}, fsys: fsys}
}

func (f *dirFile) ReadDir(count int) (entries []fs.DirEntry, err error) {
	if !f.listed {
		f.unread, err = f.fsys.ReadDir(f.name)
		if err != nil {
			return nil, err
		}
		f.listed = true
	}
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries, f.unread = f.unread[:count], f.unread[count:]
	return entries, nil
}

func (f *dirFile) Readdir(count int) ([]fs.FileInfo, error) {
	entries, err := f.ReadDir(count)
	infos := make([]fs.FileInfo, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		infos[i], err = entries[i].Info()
	}
	if err != nil {
		return nil, err
	}
	return infos, nil
}

func (f *dirFile) Readdirnames(count int) ([]string, error) {
	entries, err := f.ReadDir(count)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}
