// Package inplace replaces the text of a file without replacing the file. A
// draft is tied to its page's identity, which a temporary file and a rename would lose.
//
// A command that edits a file calls Call.TakeTurn, reads the file, and then calls [Edit].
package inplace

import (
	"cmp"
	"errors"

	"lx/vfs"
)

// Edit changes a file that was read as old into text. Under /kb that is one
// step, which keeps what others have written since, or fails and changes nothing.
func Edit(view *vfs.View, name string, old, text []byte) error {
	if err := view.Replace(name, old, text); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return overwrite(view, name, old, text)
}

// ForceEdit is Edit where the file's own mode is no bar, as it is none to the rename that GNU's tools use.
func ForceEdit(view *vfs.View, name string, old, text []byte) error {
	return whileWritable(view, name, func() error { return Edit(view, name, old, text) })
}

// Write gives name a text that was not made from its own, creating it if need be,
// and whatever its mode. If the text does not fit, the file gets old.
func Write(view *vfs.View, name string, old, text []byte) error {
	return whileWritable(view, name, func() error { return overwrite(view, name, old, text) })
}

func whileWritable(view *vfs.View, name string, write func() error) error {
	info, err := view.Stat(name)
	if err == nil && info.Mode()&0o200 == 0 && !vfs.IsReadOnly(info) && view.Chmod(name, info.Mode()|0o200) == nil {
		return cmp.Or(write(), view.Chmod(name, info.Mode()))
	}
	return write()
}

func overwrite(view *vfs.View, name string, old, text []byte) error {
	cut, err := store(view, name, text)
	if cut {
		_, _ = store(view, name, old) // The first failure is the one to report.
	}
	return err
}

// store reports whether a failure may have left a part of the text in the file.
func store(view *vfs.View, name string, text []byte) (cut bool, err error) {
	file, err := view.Create(name)
	if err != nil {
		return false, err
	}
	_, err = file.Write(text)
	return err != nil, cmp.Or(err, file.Close())
}
