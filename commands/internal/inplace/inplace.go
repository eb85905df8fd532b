// Package inplace replaces the text of a file without replacing the file. A
// draft is tied to its page's identity, which a temporary file and a rename would lose.
package inplace

import (
	"cmp"

	"lx/vfs"
)

// Write gives name the new text in one open, write and close, creating it if
// need be. If the text does not fit, the file gets its old text back. The
// file's own mode is no bar, as it is none to the rename that GNU's tools use.
func Write(view *vfs.View, name string, old, text []byte) error {
	info, err := view.Stat(name)
	if err == nil && info.Mode()&0o200 == 0 && !vfs.IsReadOnly(info) && view.Chmod(name, info.Mode()|0o200) == nil {
		return cmp.Or(overwrite(view, name, old, text), view.Chmod(name, info.Mode()))
	}
	return overwrite(view, name, old, text)
}

func overwrite(view *vfs.View, name string, old, text []byte) error {
	opened, err := store(view, name, text)
	if err != nil && opened {
		_, _ = store(view, name, old) // The first failure is the one to report.
	}
	return err
}

func store(view *vfs.View, name string, text []byte) (opened bool, err error) {
	file, err := view.Create(name)
	if err != nil {
		return false, err
	}
	_, err = file.Write(text)
	return true, cmp.Or(err, file.Close())
}
