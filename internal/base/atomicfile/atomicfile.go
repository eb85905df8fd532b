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
	temporary := temporaryFor(name, rand.Text())
	err := fill(host{}, temporary, 0o600, content)
	if err == nil {
		err = rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return about(name, err)
}

// tree is what [os.Root] and the whole host have in common.
type tree interface {
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Remove(name string) error
}

type host struct{}

func (host) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}
func (host) Remove(name string) error { return Remove(name) }

type rooted struct{ *os.Root }

func (r rooted) Remove(name string) error { return RemoveIn(r.Root, name) }

// fill writes a temporary file, in place of any that a crash has left.
func fill(in tree, temporary string, mode fs.FileMode, content Content) error {
	const exclusive = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := in.OpenFile(temporary, exclusive, mode)
	if errors.Is(err, fs.ErrExist) && in.Remove(temporary) == nil {
		file, err = in.OpenFile(temporary, exclusive, mode)
	}
	if err != nil {
		return err
	}
	return cmp.Or(content(file), file.Close())
}

// about makes an error name the file, and not the temporary one that is gone.
func about(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(filepath.Base(failure.Path), TempPrefix) {
		failure.Path = name
	}
	return err
}
