package kb

import (
	"bytes"
	"errors"
	"io/fs"
	"time"

	"lx/kb/internal/store"
)

// A source can take away access to a page and leave its listing and its edit
// time as they were. Only a read tells. A walk would need one for every page, so
// it trusts its copies for refetchAfter; a file that is asked for by name does not.

const (
	// recheckAfter is how long a copy is served by name before the source is asked whether it may still be read.
	recheckAfter = 10 * time.Minute
	// checkedNote, before a file's id, names the note that is dated at its last check.
	checkedNote = "/checked/"
)

// dueForCheck reports whether the cache has a current copy of a file to which access may have been lost.
func (f *file) dueForCheck() bool {
	fsys, cache := f.dir.fs, f.dir.cache
	oldest := fsys.snapshot.now.Add(-max(recheckAfter, fsys.options.MaxAge))
	recent := store.Period{Since: oldest.Unix() + 1, Until: fsys.snapshot.usable.Until}
	if _, isRecent := cache.Linked(f.dir.listing, f.index, recent); isRecent || fsys.options.Offline {
		return false // The index answers for most files, at little cost.
	}
	row := f.row()
	if checked, _ := datedNote(cache, checkedNote+row.ID); fsys.since(checked, oldest) {
		return false
	}
	text, wanted, ok := cache.Text(row.ID, row.Version)
	return ok && fsys.current(text.Stamp, wanted) && !fsys.since(text.Fetched, oldest)
}

// contentByName is content for a file that was asked for by name.
func (f *FS) contentByName(file *file) ([]byte, error) {
	if !file.dueForCheck() {
		return f.content(file)
	}
	return fetch(f, "check "+file.ID(), func() ([]byte, error) {
		if !file.dueForCheck() {
			return f.content(file) // Another goroutine has just checked it.
		}
		return f.checkAccess(file)
	})
}

// checkAccess reads a file again. A copy that proves right is left in place, so that it stays in the index.
func (f *FS) checkAccess(file *file) ([]byte, error) {
	id, cache, started := file.ID(), file.dir.cache, f.options.Now()
	held, _ := file.Cached()
	data, err := f.read(file)
	if errors.Is(err, ErrNotExtracted) {
		data, err = held, nil
	}
	switch {
	case err == nil && bytes.Equal(data, held):
		putDatedNote(cache, checkedNote+id, started, "")
	case err == nil:
		file.keep(f.stamp(file.version(), started), data)
	case f.lost(cache, id, err):
		f.dropText(cache, id)
		if file.fileType() != BytesFile || errors.Is(err, fs.ErrNotExist) { // A user who may not download may still view.
			f.dropTexts(file)
		}
	}
	return data, err
}

// dropTexts forgets every text of a file's entry.
func (f *FS) dropTexts(file *file) {
	entry := file.entry()
	for _, fileType := range entry.files() {
		f.dropText(file.dir.cache, FileID(entry.ID, fileType.fileType))
	}
}

// namedFile is a file that was looked up by name, and not listed by a walk.
type namedFile struct{ *file }

// Cached hands over no copy that is due for a check, so that the file is opened.
func (n namedFile) Cached() ([]byte, bool) {
	if n.dueForCheck() {
		return nil, false
	}
	return n.file.Cached()
}

// fileOf returns the file behind one of this package's entries.
func fileOf(entry fs.DirEntry) *file {
	if named, ok := entry.(namedFile); ok {
		return named.file
	}
	return entry.(*file)
}
