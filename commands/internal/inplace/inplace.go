// Package inplace replaces the text of a file without replacing the file. A
// draft is tied to its page's identity, which a temporary file and a rename would lose.
package inplace

import (
	"cmp"

	"lx/vfs"
)

// Write gives name the new text in one open, write and close, creating it if
// need be. If the text does not fit, the file gets its old text back.
func Write(view *vfs.View, name string, old, text []byte) error {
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
