package target

import (
	"errors"
	"io/fs"
	"sync"

	"lx/kb"
	"lx/kb/publish"
	"lx/vfs/draft"
)

func (w *remoteJob) children(parentID string) ([]kb.Entry, error) {
	return w.backend.Children(w.ctx, kb.Entry{ID: parentID})
}

// sameName lists the entries that had a name in the job's new directory as the push began.
func (w *remoteJob) sameName(name string) ([]kb.Entry, error) {
	if draft.IsNewID(w.Parent) {
		return nil, nil // A dry run has not made it.
	}
	type byName = map[string][]kb.Entry
	list, _ := w.listings.LoadOrStore(w.Parent, sync.OnceValues(func() (byName, error) {
		children, err := w.children(kb.EntryID(w.Parent))
		named := byName{}
		for _, child := range children {
			named[child.FileName()] = append(named[child.FileName()], child)
		}
		return named, err
	}))
	named, err := list.(func() (byName, error))()
	if errors.Is(err, fs.ErrNotExist) {
		err = publish.ErrParentGone
	}
	return named[name], err
}

// sharedTitle warns that a page and a folder have one title: both would be the directory of that name.
func (w *remoteJob) sharedTitle(entry kb.Entry) string {
	other := kb.Entry{Kind: kb.Folder, Name: entry.Name}
	if entry.Kind == kb.Folder {
		other.Kind = kb.Page
	} else if entry.Kind != kb.Page {
		return ""
	}
	sameName, _ := w.sameName(other.FileName()) // The job has already met any error.
	if _, taken := w.nameHolder(sameName); taken {
		return "a page and a folder have this title, so the newer one's name gets a ~tag"
	}
	return ""
}

// nameHolder finds an entry among those of one name that will keep the name.
func (w *remoteJob) nameHolder(sameName []kb.Entry) (kb.Entry, bool) {
	for _, entry := range sameName {
		if _, ok := w.movedOrDeleted.Load(entry.ID); !ok && entry.ID != w.entryID && entry.ID != kb.EntryID(w.Replaces) {
			return entry, true
		}
	}
	return kb.Entry{}, false
}
