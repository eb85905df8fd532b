package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/spf13/afero"
)

// MaxName is the longest name of a file, in bytes.
const MaxName = 255

const createFlags = os.O_RDWR | os.O_CREATE | os.O_TRUNC

// mkdirAll is MkdirAll in terms of Stat and Mkdir.
func mkdirAll(fsys afero.Fs, name string, mode fs.FileMode) error {
	if info, err := fsys.Stat(name); err == nil && info.IsDir() {
		return nil
	}
	if parent := path.Dir(strings.TrimRight(name, "/")); parent != name {
		if err := mkdirAll(fsys, parent, mode); errors.Is(err, fs.ErrExist) {
			return Fail("mkdir", name, syscall.ENOTDIR)
		} else if err != nil {
			return err
		}
	}
	err := fsys.Mkdir(name, mode)
	if errors.Is(err, fs.ErrExist) {
		if info, statErr := fsys.Stat(name); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return err
}

// removeAll is RemoveAll in terms of ReadDir and Remove.
func removeAll(fsys afero.Fs, name string) error {
	info, err := Lstat(fsys, name)
	if IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	if info.IsDir() {
		children, err := ReadDir(fsys, name)
		for i := 0; i < len(children) && err == nil; i++ {
			err = removeAll(fsys, path.Join(name, children[i].Name()))
		}
		if err != nil {
			return err
		}
	}
	return fsys.Remove(name)
}

// Clean is the form in which mounted file systems compare names: rooted, with no dots.
func Clean(name string) string {
	if !strings.HasPrefix(name, "/") {
		name = "/" + name
	}
	return path.Clean(name)
}

// Within reports whether the clean path name is dir or lies below it.
func Within(name, dir string) bool {
	return strings.HasPrefix(name, dir) && (len(name) == len(dir) || dir == "/" || name[len(dir)] == '/')
}

// Child adds a name to a path as typed, with no cleaning, as find and grep print it.
func Child(dir, name string) string {
	if strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}

// checkOpen applies the rules of open(2) to a file that exists.
func checkOpen(mode fs.FileMode, flag int) error {
	switch writes := flag&(os.O_WRONLY|os.O_RDWR) != 0; {
	case flag&os.O_CREATE != 0 && flag&os.O_EXCL != 0:
		return syscall.EEXIST
	case mode.IsDir() && Writes(flag):
		return syscall.EISDIR
	case writes && mode&0o200 == 0, flag&os.O_WRONLY == 0 && mode&0o400 == 0:
		return syscall.EACCES
	}
	return nil
}

// checkReplace applies the rules of rename(2) to a target that exists.
func checkReplace(sourceIsDir, targetIsDir, targetHasChildren bool) error {
	switch {
	case sourceIsDir && !targetIsDir:
		return syscall.ENOTDIR
	case !sourceIsDir && targetIsDir:
		return syscall.EISDIR
	case targetHasChildren:
		return syscall.ENOTEMPTY
	}
	return nil
}

// permissionBits are the bits of a mode that chmod sets.
const permissionBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
