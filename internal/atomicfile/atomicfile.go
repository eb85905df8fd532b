// Package atomicfile replaces a file whole, so that a reader, or a crash, sees
// the old bytes or the new ones and never a mix.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TempPrefix starts the name of a file that is still being written.
const TempPrefix = ".partial-"

// Content writes a new file.
type Content func(*os.File) error

// Bytes is content that survives a crash of the process.
func Bytes(data []byte) Content {
	return func(file *os.File) error {
		_, err := file.Write(data)
		return err
	}
}

// Synced is content that survives a power cut too.
func Synced(data []byte) Content {
	return func(file *os.File) error {
		if err := Bytes(data)(file); err != nil {
			return err
		}
		return file.Sync()
	}
}

// Write replaces a private file with data, durably.
func Write(name string, data []byte) error { return Fill(name, Synced(data)) }

// Fill replaces a private file: it is 0600, and missing directories 0700.
func Fill(name string, content Content) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return replace(host{}, name, rand.Text(), content)
}

// Replace replaces one of the user's own files, which gets the given mode.
// writer names the temporary file, so a writer's next file in that directory
// clears away what its crash left. No two may use one name at once.
func Replace(root *os.Root, name, writer string, mode fs.FileMode, content Content) error {
	return replace(root, name, writer, func(file *os.File) error { return cmp.Or(file.Chmod(mode), content(file)) })
}

// tree is what [os.Root] and the whole host have in common.
type tree interface {
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Rename(from, to string) error
	Remove(name string) error
}

type host struct{}

func (host) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}
func (host) Rename(from, to string) error { return os.Rename(from, to) }
func (host) Remove(name string) error     { return os.Remove(name) }

func replace(in tree, name, writer string, content Content) error {
	const exclusive = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	temporary := filepath.Join(filepath.Dir(name), TempPrefix+writer)
	file, err := in.OpenFile(temporary, exclusive, 0o600)
	if errors.Is(err, fs.ErrExist) && in.Remove(temporary) == nil {
		file, err = in.OpenFile(temporary, exclusive, 0o600)
	}
	if err != nil {
		return about(name, err)
	}
	if err = cmp.Or(content(file), file.Close()); err == nil {
		err = in.Rename(temporary, name)
	}
	if err != nil {
		_ = in.Remove(temporary)
	}
	return about(name, err)
}

// about makes an error name the file, and not the temporary one that is gone.
func about(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(filepath.Base(failure.Path), TempPrefix) {
		failure.Path = name
	}
	return err
}
