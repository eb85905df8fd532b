package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
)

// Replace is Write for one of the user's own files, which gets the given mode.
func Replace(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	return ReplaceWith(root, name, mode, durably(data))
}

// ReplaceWith is Fill for one of the user's own files.
func ReplaceWith(root *os.Root, name string, mode fs.FileMode, fill func(*os.File) error) error {
	temporary := path.Join(path.Dir(name), TempPrefix+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(file.Chmod(mode), fill(file), file.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return err
}

// Sync makes what has been written to a file durable. A file that is gone needs nothing.
func Sync(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
