package atomicfile

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrChanged says that someone else has changed a file since it was read. Nothing was written.
var ErrChanged = errors.New("the file was changed while it was being written")

// Folder writes the user's own files. As with an editor, they keep their owner,
// group, hard links and extended attributes, and new ones follow the umask.
type Folder struct {
	Root *os.Root
	// Writer names the temporary file, so a writer's next file in a directory
	// clears away what its crash left. No two may use one name at once.
	Writer string
	// Undo is a private file of this writer, outside the user's sight. See [Folder.Recover].
	Undo string
}

// Create makes a file with a mode, less the umask. The error matches fs.ErrExist if the name is taken.
func (f Folder) Create(name string, mode fs.FileMode, content Content) error {
	temporary := temporaryFor(name, f.Writer)
	defer RemoveIn(f.Root, temporary) //nolint:errcheck // The writer's next file clears it away.
	if err := fill(rooted{f.Root}, temporary, mode, content); err != nil {
		return about(name, err)
	}
	// Unlike a rename, a link replaces nothing. Not every disk has links.
	if f.Root.Link(temporary, name) == nil {
		return nil
	}
	if _, err := f.Root.Lstat(name); err == nil {
		return &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
	}
	return f.Root.Rename(temporary, name)
}

// Rewrite durably puts data in a regular file that holds old, and gives it a mode.
// The error is [ErrChanged] if at the last moment it holds anything else.
func (f Folder) Rewrite(name string, old, data []byte, mode fs.FileMode) error {
	original, err := f.Root.Open(name)
	if err != nil {
		return err
	}
	temporary, standsIn := temporaryFor(name, f.Writer), false
	defer RemoveIn(f.Root, temporary) //nolint:errcheck // As a rule it has been renamed.
	err = fill(rooted{f.Root}, temporary, 0o600, func(file *os.File) error {
		if standsIn = takeIdentity(file, original); !standsIn {
			return nil
		}
		return cmp.Or(file.Chmod(mode), Synced(data)(file))
	})
	original.Close()
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return about(name, err)
	}
	if err != nil || !standsIn {
		return f.overwrite(name, old, data, mode)
	}
	if err := f.check(name, old); err != nil {
		return err
	}
	return f.Root.Rename(temporary, name)
}

// check returns ErrChanged unless a file holds old, and nobody wrote to it while it was compared.
func (f Folder) check(name string, old []byte) error {
	before, err := f.Root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !before.Mode().IsRegular() {
		return ErrChanged
	}
	now, err := f.Root.ReadFile(name)
	if err != nil {
		return err
	}
	after, err := f.Root.Lstat(name)
	if err != nil || !bytes.Equal(now, old) || !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) || after.Size() != int64(len(old)) {
		return ErrChanged
	}
	return nil
}

func temporaryFor(name, writer string) string {
	return filepath.Join(filepath.Dir(name), TempPrefix+writer)
}
