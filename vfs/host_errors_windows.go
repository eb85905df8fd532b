package vfs

import (
	"errors"
	"path"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// posixError turns a failure to find name into the error that Linux would give.
func (h *Host) posixError(name string, err error) error {
	if err == nil {
		return nil
	}
	// Windows has one error for a directory that is missing and one that is a file, and Go calls it ENOTDIR.
	if errors.Is(err, windows.ERROR_PATH_NOT_FOUND) {
		for dir := path.Dir(relative(name)); dir != "."; dir = path.Dir(dir) {
			if info, err := h.root.Stat(dir); err == nil && !info.IsDir() {
				return syscall.ENOTDIR
			}
		}
		return syscall.ENOENT
	}
	// No file can have a name such as "*.md", "a:b" or "NUL".
	if _, invalid := filepath.Localize(relative(name)); invalid != nil || errors.Is(err, windows.ERROR_INVALID_NAME) {
		return syscall.ENOENT
	}
	return err
}
