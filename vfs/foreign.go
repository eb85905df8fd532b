package vfs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/afero"
)

// adapt makes any afero.Fs behave as this package's own do. afero leaves much open: io/fs forbids
// a name's leading slash, and MemMapFs reads a directory as an empty file, and removes a full one.
func adapt(fsys afero.Fs) afero.Fs {
	switch fsys.(type) {
	case DirReader, Binder, Remote, Narrower, Catalog, Locator, interface{ unwritable() }:
		// It was written for this package, and a wrapper would hide what it can do.
		return fsys
	case afero.FromIOFS, *afero.FromIOFS: // Its OpenFile would open a file for reading whatever the flags ask.
		return readOnly{base: foreign{fsys, relative}}
	}
	if wantsRelativeNames(fsys) {
		return foreign{fsys, relative}
	}
	return foreign{fsys, Clean}
}

// wantsRelativeNames asks the file system, since a wrapper does not tell what it wraps.
// It is false wherever "/" leads to a file, so the host's "/" is never taken for its working directory.
func wantsRelativeNames(fsys afero.Fs) bool {
	name, err := firstName(fsys, "/")
	if name != "" {
		_, err = Lstat(fsys, "/"+name)
	} else {
		name, _ = firstName(fsys, ".")
		if err == nil {
			err = fs.ErrNotExist
		}
	}
	if name == "" || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid) {
		return false
	}
	_, err = Lstat(fsys, name)
	return err == nil
}

// firstName returns a name in a directory, or "" if it has none.
func firstName(fsys afero.Fs, dir string) (string, error) {
	file, err := fsys.Open(dir)
	if err != nil {
		return "", err
	}
	defer file.Close()
	names, _ := file.Readdirnames(1) // The error of an empty directory varies.
	if len(names) == 0 {
		return "", nil
	}
	return names[0], nil
}

// foreign is a file system that was not written for this package.
type foreign struct {
	base afero.Fs
	// inner spells a name as base wants it.
	inner func(name string) string
}

func (f foreign) Name() string                { return f.base.Name() }
func (f foreign) RemoveAll(name string) error { return f.base.RemoveAll(f.inner(name)) }
func (f foreign) MkdirAll(name string, mode fs.FileMode) error {
	return f.base.MkdirAll(f.inner(name), mode)
}
func (f foreign) Chmod(name string, mode fs.FileMode) error { return f.base.Chmod(f.inner(name), mode) }
func (f foreign) Chown(name string, uid, gid int) error     { return f.base.Chown(f.inner(name), uid, gid) }

func (f foreign) Chtimes(name string, accessed, modified time.Time) error {
	return f.base.Chtimes(f.inner(name), accessed, modified)
}

func (f foreign) Stat(name string) (fs.FileInfo, error) {
	info, err := f.base.Stat(f.inner(name))
	return withPermissions(info), err
}

func (f foreign) LstatIfPossible(name string) (fs.FileInfo, bool, error) {
	info, err := Lstat(f.base, f.inner(name))
	return withPermissions(info), true, err
}

func (f foreign) ReadDir(name string) ([]fs.DirEntry, error) {
	infos, err := afero.ReadDir(f.base, f.inner(name))
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(withPermissions(info))
	}
	return entries, err
}

func (f foreign) ReadlinkIfPossible(name string) (string, error) {
	return readlink(f.base, f.inner(name))
}

func (f foreign) Open(name string) (afero.File, error) {
	file, err := f.base.Open(f.inner(name))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return file, nil
	case info.IsDir():
		return OpenDir(f, name, withPermissions(info)), file.Close()
	case isInTar(info) && canReadAt(file):
		return tarFile{file, io.NewSectionReader(file, 0, info.Size())}, nil
	case lacksPermissions(info):
		return permittedFile{file}, nil
	}
	return file, nil
}

func (f foreign) Create(name string) (afero.File, error) {
	return f.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o666)
}

func (f foreign) OpenFile(name string, flag int, mode fs.FileMode) (afero.File, error) {
	if !Writes(flag) {
		return f.Open(name)
	}
	if info, err := f.Stat(name); err == nil && info.IsDir() {
		return nil, Fail("open", name, syscall.EISDIR)
	}
	if err := f.checkParent(name); err != nil {
		return nil, Fail("open", name, err)
	}
	return f.base.OpenFile(f.inner(name), flag, mode)
}

func (f foreign) Mkdir(name string, mode fs.FileMode) error {
	if err := f.checkParent(name); err != nil {
		return Fail("mkdir", name, err)
	}
	return f.base.Mkdir(f.inner(name), mode)
}

func (f foreign) Remove(name string) error {
	if err := f.checkEmpty(name); err != nil {
		return Fail("remove", name, err)
	}
	return f.base.Remove(f.inner(name))
}

func (f foreign) Rename(from, to string) error {
	if strings.HasPrefix(Clean(to), Clean(from)+"/") { // MemMapFs would lose the whole directory.
		return Fail("rename", from, syscall.EINVAL)
	}
	if err := cmp.Or(f.checkParent(to), f.checkEmpty(to)); err != nil {
		return Fail("rename", from, err)
	}
	return f.base.Rename(f.inner(from), f.inner(to))
}

// checkParent fails unless name's directory exists.
func (f foreign) checkParent(name string) error {
	parent, err := f.Stat(path.Dir(Clean(name)))
	if err == nil && !parent.IsDir() {
		return syscall.ENOTDIR
	}
	return err
}

// checkEmpty fails if name is a directory with files in it.
func (f foreign) checkEmpty(name string) error {
	if info, err := Lstat(f, name); err == nil && info.IsDir() {
		if first, _ := firstName(f.base, f.inner(name)); first != "" {
			return syscall.ENOTEMPTY
		}
	}
	return nil
}
