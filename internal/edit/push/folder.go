package push

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/kb/merge"
	"lx/kb/publish"
	"lx/vfs"
)

// Folder is the Target of a host folder, whose ids are paths. No name or link leads out of it.
// Each job is one atomic step that can be found done, so only renames are journalled.
// The journal of a move says only that it was begun; that of a file put aside has the new path in Progress.Entry.
type Folder struct{ Dir string }

// Workers implements Target. A move changes the ids of other jobs.
func (Folder) Workers() int { return 1 }

// Do implements Target.
func (f Folder) Do(_ context.Context, job *publish.Job) (publish.Result, error) {
	if IsPrivate(job.ID) || IsPrivate(job.Parent) || IsPrivate(job.Place.Name) {
		return publish.Result{}, errPrivate
	}
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return publish.Result{}, vfs.Unavailable(publish.WithoutPath("the folder cannot be opened", err))
	}
	defer root.Close()
	// Pushes that share a journal take turns, so they can share these names.
	journals, err := job.Journal.Dir()
	if err != nil {
		return publish.Result{}, err
	}
	files := atomicfile.Folder{Root: root, Writer: home.Key(journals), Undo: filepath.Join(journals, "undo")}
	if !job.Dry {
		if err := files.Recover(); err != nil {
			return publish.Result{}, vfs.Unavailable(publish.WithoutPath("a file that the last push left half written cannot be restored", err))
		}
	}
	w := folderJob{job, root, files, "." + job.ID}
	switch job.Action {
	case Edit:
		return w.edit()
	case Delete:
		return w.delete()
	case publish.FreeName:
		return w.freeName()
	}
	return w.place()
}

type folderJob struct {
	*publish.Job
	root  *os.Root
	files atomicfile.Folder
	// name is the file's name in root.
	name string
}

// maxAttempts bounds how often an edit starts over.
const maxAttempts = 4

// edit merges again if another program saves the file meanwhile.
func (w folderJob) edit() (result publish.Result, err error) {
	for range maxAttempts {
		result, err = w.mergeAndWrite()
		if !errors.Is(err, atomicfile.ErrChanged) {
			return result, err
		}
	}
	return result, publish.ErrBusy
}

func (w folderJob) mergeAndWrite() (result publish.Result, err error) {
	info, err := w.root.Lstat(w.name)
	if vfs.IsMissing(err) {
		return result, publish.ErrGone
	} else if err != nil {
		return result, err
	} else if !info.Mode().IsRegular() {
		return result, publish.ErrGone
	}
	if result.Before, err = w.root.ReadFile(w.name); err != nil {
		return result, err
	}
	if result.After, err = merge.File(w.Path, w.Original, w.Data, result.Before); err != nil {
		return result, err
	}
	result.Idle = bytes.Equal(result.Before, result.After)
	if err := w.CheckEmptied(result.Before); err != nil || result.Idle || w.Dry {
		return result, err
	}
	return result, w.files.Rewrite(w.name, result.Before, result.After, w.mode(info.Mode()))
}

func (w folderJob) mode(otherwise fs.FileMode) fs.FileMode {
	if w.Mode != nil {
		return w.Mode.Perm()
	}
	return otherwise.Perm()
}

// place creates or moves a file.
func (w folderJob) place() (result publish.Result, err error) {
	result = publish.Result{ID: path.Join(w.Parent, w.Place.Name), Name: w.Place.Name, Asked: w.Place}
	if w.Action == Create {
		result.After = w.Data
	}
	if w.Action == Create && w.Dry && w.Dir {
		result.ID = "" // With a path for its id, its files would look for it on disk.
	}
	if !path.IsAbs(w.Parent) || w.Dry && w.Replaces != "" && w.Action == Create {
		return result, nil // A dry run has not made the directory, or freed the name.
	}
	if _, err := w.root.Stat("." + w.Parent); vfs.IsMissing(err) {
		return result, publish.ErrParentGone
	}
	to := "." + result.ID
	there, err := w.root.Lstat(to)
	if err != nil && !vfs.IsMissing(err) {
		return result, err
	}
	if w.Action == Move {
		err = w.move(to, there)
	} else {
		err = w.create(to, there)
	}
	if info, err := w.root.Lstat(to); err == nil {
		result.Stamp = info.ModTime()
	}
	return result, err
}

func (w folderJob) create(to string, there fs.FileInfo) error {
	switch {
	case there != nil && w.Dir && there.IsDir():
		return nil
	case there != nil && !w.Dir && there.Mode().IsRegular():
		if data, err := w.root.ReadFile(to); err != nil || bytes.Equal(data, w.Data) {
			return err
		}
		return publish.ErrTaken
	case there != nil:
		return publish.ErrTaken
	case w.Dry:
		return nil
	case w.Dir:
		return w.root.Mkdir(to, w.newMode(0o777)|0o700)
	}
	err := w.files.Create(to, w.newMode(0o666), atomicfile.Synced(w.Data))
	if errors.Is(err, fs.ErrExist) {
		return publish.ErrTaken
	}
	return err
}

// shellUmask is the umask that a script starts with.
const shellUmask = 0o022

// newMode is the mode to create a file with, to which the host's umask then
// applies. Unless the script has chosen one, that umask alone decides.
func (w folderJob) newMode(widest fs.FileMode) fs.FileMode {
	if mode := w.mode(widest); mode != widest&^shellUmask {
		return mode
	}
	return widest
}

func (w folderJob) move(to string, there fs.FileInfo) error {
	info, err := w.root.Lstat(w.name)
	switch {
	case vfs.IsMissing(err) && there != nil:
		// Unless the journal has our move, that is some other file.
		if begun, err := w.Journal.Load(w.Base, new(publish.Intent)); begun || err != nil {
			return err
		}
		return publish.ErrGone
	case vfs.IsMissing(err):
		return publish.ErrGone
	case err != nil || w.Dry && w.Replaces != "":
		return err
	case there != nil && !os.SameFile(info, there): // The same, where only the case of a name changes.
		return publish.ErrTaken
	case w.Dry:
		return nil
	}
	if err := w.Journal.Begin(&publish.Intent{Base: w.Base}, false); err != nil {
		return err
	}
	if now, err := w.root.Lstat(to); err == nil && !os.SameFile(info, now) { // It came while the journal was written.
		return cmp.Or[error](publish.ErrTaken, w.Journal.Drop())
	}
	if err := w.root.Rename(w.name, to); err != nil {
		return cmp.Or(err, w.Journal.Drop())
	}
	return nil
}

// unchanged checks that a file to be deleted is as it was.
func (w folderJob) unchanged(info fs.FileInfo) (result publish.Result, err error) {
	switch {
	case info.IsDir() != w.Dir:
		return result, publish.ErrDeletedChanged
	case w.Dir:
		return result, nil
	case w.Base == "":
		result.NotKept = true
		if !info.ModTime().Equal(w.Stamp) {
			err = publish.ErrDeletedChanged
		}
		return result, err
	}
	result.Before, err = w.root.ReadFile(w.name)
	if err == nil && !bytes.Equal(result.Before, w.Original) {
		err = publish.ErrDeletedChanged
	}
	return result, err
}

func (w folderJob) delete() (publish.Result, error) {
	info, err := w.root.Lstat(w.name)
	if vfs.IsMissing(err) {
		return publish.Result{Idle: true}, nil
	} else if err != nil {
		return publish.Result{}, err
	}
	result, err := w.unchanged(info)
	if err != nil || w.Dry {
		return result, err
	}
	err = atomicfile.RemoveIn(w.root, w.name)
	if errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, fs.ErrExist) {
		err = publish.ErrChildren
	}
	return result, err
}

const asideMark = ".lx-"

// freeName puts a file aside until its own turn comes.
func (w folderJob) freeName() (publish.Result, error) {
	var earlier publish.Intent
	begun, err := w.Journal.Load(w.Base, &earlier)
	if err != nil {
		return publish.Result{}, err
	} else if begun {
		if _, err := w.root.Lstat("." + earlier.Progress.Entry); err == nil {
			return publish.Result{ID: earlier.Progress.Entry}, nil
		}
	}
	info, err := w.root.Lstat(w.name)
	if vfs.IsMissing(err) {
		return publish.Result{Idle: true}, nil
	}
	if err == nil && w.Deleted {
		_, err = w.unchanged(info)
	}
	if isAside := strings.HasPrefix(path.Base(w.ID), w.Origin.Name+asideMark); err != nil || w.Dry || isAside {
		return publish.Result{Idle: isAside}, err
	}
	aside := w.ID + asideMark + rand.Text()[:8]
	if err := w.Journal.Begin(&publish.Intent{Base: w.Base, Progress: publish.Progress{Entry: aside}}, false); err != nil {
		return publish.Result{}, err
	}
	return publish.Result{ID: aside}, w.root.Rename(w.name, "."+aside)
}
