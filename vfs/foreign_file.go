package vfs

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/afero"
)

// lacksPermissions is true of a file that was never given any, such as one from MemMapFs's Create, or tarfs's
// root. It can be read all the same, but a copy of it could not. A file of the host has a Sys, and keeps its mode.
func lacksPermissions(info fs.FileInfo) bool {
	return info.Mode().Perm() == 0 && (info.Sys() == nil || info.IsDir() && isInTar(info))
}

// withPermissions gives such a file the usual ones. info may be nil.
func withPermissions(info fs.FileInfo) fs.FileInfo {
	if info != nil && lacksPermissions(info) {
		return permittedInfo{info}
	}
	return info
}

type permittedInfo struct{ fs.FileInfo }

func (i permittedInfo) Mode() fs.FileMode {
	if i.IsDir() {
		return i.FileInfo.Mode() | 0o755
	}
	return i.FileInfo.Mode() | 0o644
}

type permittedFile struct{ afero.File }

func (f permittedFile) Stat() (fs.FileInfo, error) {
	info, err := f.File.Stat()
	return withPermissions(info), err
}

// tarFile is a file of afero's tarfs with a position of its own. That package
// has one for all of a file's handles, so a second reader would find it empty.
type tarFile struct {
	afero.File
	reader *io.SectionReader
}

func (f tarFile) Read(p []byte) (int, error)                   { return f.reader.Read(p) }
func (f tarFile) Seek(offset int64, whence int) (int64, error) { return f.reader.Seek(offset, whence) }

// isInTar goes by the type's name, since importing archive/tar would link the host's user database.
func isInTar(info fs.FileInfo) bool { return fmt.Sprintf("%T", info.Sys()) == "*tar.Header" }

// canReadAt is false of a file from an io/fs that can only be read in order.
func canReadAt(file afero.File) bool {
	_, err := file.ReadAt(nil, 0)
	return err == nil
}
