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

// namesakes lists the entries that had a name in the job's new directory as the push began.
func (w *remoteJob) namesakes(name string) ([]kb.Entry, error) {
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
	namesakes, _ := w.namesakes(other.FileName()) // The job has already met any error.
	if _, taken := w.rival(namesakes); taken {
		return "a page and a folder have this title, so the newer one's name gets a ~tag"
	}
	return ""
}

// rival finds an entry among namesakes that will keep the name.
func (w *remoteJob) rival(namesakes []kb.Entry) (kb.Entry, bool) {
	for _, entry := range namesakes {
		if _, left := w.left.Load(entry.ID); !left && entry.ID != w.entryID && entry.ID != kb.EntryID(w.Replaces) {
			return entry, true
		}
	}
	return kb.Entry{}, false
}
