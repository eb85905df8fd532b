package vfs

import (
	"io/fs"
	"time"
)

// DirSize is the size that a directory reports, as on most Linux disks.
const DirSize = 4096

// Info describes a file as plain values. It is an fs.FileInfo and an fs.DirEntry.
type Info struct {
	FileName string
	FileSize int64
	FileMode fs.FileMode
	Modified time.Time
}

// Name is the last part of the path.
func (i *Info) Name() string { return i.FileName }

// Size is the length in bytes.
func (i *Info) Size() int64 { return i.FileSize }

// Mode is the type and the permissions.
func (i *Info) Mode() fs.FileMode { return i.FileMode }

// ModTime is the time of the last change.
func (i *Info) ModTime() time.Time { return i.Modified }

// IsDir reports whether the file is a directory.
func (i *Info) IsDir() bool { return i.FileMode.IsDir() }

// Sys is always nil.
func (i *Info) Sys() any { return nil }

// Type is the type bits of Mode.
func (i *Info) Type() fs.FileMode { return i.FileMode.Type() }

// Info returns i.
func (i *Info) Info() (fs.FileInfo, error) { return i, nil }
