package target

import (
	"fmt"
	"path"
	"strings"

	"lx/kb"
	"lx/kb/publish"
)

// titled returns the entry with the title that gives it a file name.
func titled(entry kb.Entry, name string) (kb.Entry, error) {
	title, ok, suffix := name, true, path.Ext(entry.FileName())
	switch entry.Kind {
	case kb.Page:
		title, ok = kb.PageTitle(name)
	case kb.Attachment, kb.Document:
		title, ok = strings.CutSuffix(name, suffix)
		if strings.HasSuffix(entry.Name, suffix) {
			title = name
		}
	}
	entry.Name = title
	if !ok || title == "" {
		return entry, fmt.Errorf("the service cannot change an entry's type, so its name must still end in %s", suffix)
	}
	return entry, nil
}

func (w *remoteJob) movedAway(entry kb.Entry) bool {
	return entry.ParentID != "" && entry.ParentID != kb.EntryID(w.Origin.Parent)
}

// move changes only what we changed of an entry's title and parent.
func (w *remoteJob) move(entry kb.Entry) (result publish.Result, err error) {
	wanted := entry
	if w.Place.Name != w.Origin.Name {
		if wanted, err = titled(entry, w.Place.Name); err != nil {
			return result, err
		}
	}
	if w.Parent != w.Origin.Parent {
		wanted.ParentID = kb.EntryID(w.Parent)
	}
	renames, moves := wanted.Name != entry.Name, wanted.ParentID != entry.ParentID
	if renames && !entry.ShownAs(w.Origin.Name) || moves && w.movedAway(entry) {
		return result, publish.ErrBothMoved
	}
	result = publish.Result{Name: wanted.FileName(), Asked: w.Place, Note: w.sharedTitle(wanted)}
	sameName, err := w.sameName(w.Place.Name)
	if _, taken := w.nameHolder(sameName); taken {
		return result, publish.ErrTaken
	} else if err != nil || w.Dry {
		return result, err
	}
	if moves {
		err = w.backend.Client().MoveEntry(w.ctx, entry.ID, wanted.ParentID)
	}
	if renames && err == nil {
		err = w.backend.Client().RenameEntry(w.ctx, entry.ID, wanted.Name)
	}
	if err != nil {
		return result, err
	}
	w.movedOrDeleted.Store(entry.ID, true)
	err = w.confirm(func() (bool, error) {
		now, err := w.backend.Entry(w.ctx, entry.ID)
		result.Stamp = now.EditedAt
		return now.Name == wanted.Name && (now.ParentID == "" || now.ParentID == wanted.ParentID), err
	})
	return result, err
}
