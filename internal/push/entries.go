package push

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/mdx"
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
		err = errParentGone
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
		if _, left := w.left.Load(entry.ID); !left && entry.ID != w.entryID && entry.ID != kb.EntryID(w.Leaving) {
			return entry, true
		}
	}
	return kb.Entry{}, false
}

// newEntry is the entry that a new file of some name becomes.
func (w *remoteJob) newEntry(name string) kb.Entry {
	if w.Dir {
		return kb.Entry{Kind: kb.Folder, Name: name}
	} else if title, isPage := PageTitle(name); isPage {
		return kb.Entry{Kind: kb.Page, Name: title}
	}
	return kb.Entry{Kind: kb.Attachment, Name: name}
}

// create makes an entry, unless the journal shows that an earlier attempt has.
func (w *remoteJob) create(under *intent) (result Result, err error) {
	if under != nil && under.Progress.Entry == "" {
		if under, err = w.findMade(under); err != nil {
			return result, err
		}
	}
	if under == nil {
		if under, result.Idle, err = w.make(); err != nil || w.Dry {
			return Result{Name: w.newEntry(w.Place.Name).FileName(), Idle: result.Idle}, err
		}
	}
	id, kind := under.Progress.Entry, w.newEntry(under.Place.Name).Kind
	if w.Parent = under.Parent; kind == kb.Page {
		if result, err = w.writePage(id, under); err != nil {
			return result, err
		}
		result.Idle = false
	}
	var entry kb.Entry
	shown, err := w.await(under.Progress.At, func() (_ bool, err error) {
		if entry, err = w.backend.Entry(w.ctx, id); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return err == nil, err
	})
	if err != nil || !shown {
		return result, cmp.Or(err, w.vanished(under))
	}
	if kind == kb.Attachment {
		err = w.checkUpload(entry, under)
		result.After = w.Data
	}
	if result.ID = id; w.Dir {
		result.ID = kb.FileID(id, kb.FaceChildren)
	}
	result.Note = cmp.Or(w.sharedTitle(entry), result.Note)
	result.Name, result.Asked, result.Stamp = entry.FileName(), under.Place, entry.EditedAt
	return result, err
}

// vanished is the error for a new entry that does not show. In time it counts as deleted, and is made again.
func (w *remoteJob) vanished(under *intent) error {
	if w.Now().Sub(under.Progress.At) < maxLag {
		return errLagging
	}
	return errors.Join(errGone, w.journal.drop())
}

// checkUpload reads a new attachment back, first sending the draft if that has changed since the upload.
func (w *remoteJob) checkUpload(entry kb.Entry, under *intent) error {
	if under.Goal != string(w.Content) && !w.Dry {
		if _, err := w.backend.Client().UploadRevision(w.ctx, entry, entry.FileName(), w.Data); err != nil {
			return err
		}
	}
	return w.confirm(func() (bool, error) {
		size, err := w.backend.Size(w.ctx, entry)
		return size == int64(len(w.Data)) || w.Dry, err
	})
}

// make asks for the new entry. A folder that someone else has made meanwhile will do, and is found.
func (w *remoteJob) make() (made *intent, found bool, err error) {
	entry := w.newEntry(w.Place.Name)
	made = &intent{Place: w.Place, Parent: w.Parent, Goal: string(w.Content), Progress: progress{At: w.Now()}}
	if entry.Kind == kb.Page {
		if made.Steps, err = w.seedSteps(); err != nil {
			return nil, false, err
		}
		made.Goal, made.Progress.Done = "", len(made.Steps)
	}
	namesakes, err := w.namesakes(entry.FileName())
	if rival, taken := w.rival(namesakes); taken && w.Dir && rival.Kind == kb.Folder {
		made.Progress.Entry = rival.ID
		return made, true, nil
	} else if taken {
		return nil, false, errTaken
	} else if err != nil || w.Dry {
		return nil, false, err
	}
	for _, other := range namesakes {
		made.Known = append(made.Known, other.ID)
	}
	if err := w.journal.begin(made, true); err != nil {
		return nil, false, err
	}
	entry, err = w.ask(entry, made.Steps)
	if err != nil && !lexiang.OutcomeUnknown(err) {
		return nil, false, errors.Join(err, w.journal.drop())
	}
	if made.Progress.At = w.Now(); err == nil {
		made.Progress.Entry = entry.ID
	}
	return made, false, errors.Join(err, w.journal.advance(made.Progress, false))
}

// seedSteps checks that a new page can be stored, and returns the step that makes its quotes, if it has any.
func (w *remoteJob) seedSteps() ([]step, error) {
	blocks, _, err := w.parse()
	if err != nil {
		return nil, err
	}
	blocks, _ = mdx.Merge(nil, blocks, nil)
	steps, err := plan(nil, blocks)
	return slices.DeleteFunc(steps, func(s step) bool { return s.Verb != verbQuotes }), err
}

func (w *remoteJob) ask(entry kb.Entry, seeds []step) (kb.Entry, error) {
	client, parent := w.backend.Client(), kb.EntryID(w.Parent)
	switch {
	case entry.Kind == kb.Folder:
		return client.CreateFolder(w.ctx, parent, entry.Name)
	case entry.Kind == kb.Attachment:
		return client.UploadFile(w.ctx, parent, entry.Name, w.Data)
	case len(seeds) > 0:
		return client.ImportPage(w.ctx, parent, entry.Name, seeds[0].markdown())
	}
	return client.CreatePage(w.ctx, parent, entry.Name)
}

// findMade looks for the entry of a call whose reply was lost. It returns nil if that call made none.
func (w *remoteJob) findMade(under *intent) (*intent, error) {
	wanted := w.newEntry(under.Place.Name)
	found, err := w.await(under.Progress.At, func() (bool, error) {
		children, err := w.children(kb.EntryID(under.Parent))
		if errors.Is(err, fs.ErrNotExist) {
			return true, nil
		}
		for _, child := range children {
			if child.Kind != wanted.Kind || child.FileName() != wanted.FileName() || slices.Contains(under.Known, child.ID) {
				continue
			}
			if ours, err := w.isAsMade(child, under); ours || err != nil {
				under.Progress.Entry = child.ID
				return ours, err
			}
		}
		return false, err
	})
	if err != nil || !found || under.Progress.Entry == "" {
		return nil, err
	}
	return under, nil
}

// isAsMade tells our new entry from one that a colleague has given the same name.
func (w *remoteJob) isAsMade(entry kb.Entry, under *intent) (bool, error) {
	switch entry.Kind {
	case kb.Page:
		live, err := w.backend.Blocks(w.ctx, entry.ID)
		seeded, _ := simulate(nil, under.Steps)
		return err == nil && mdx.Equal(live, seeded), err
	case kb.Attachment:
		data, err := w.download(entry)
		return err == nil && string(draft.BlobOf(data)) == under.Goal, err
	}
	return true, nil
}

// titled returns the entry with the title that gives it a file name.
func titled(entry kb.Entry, name string) (kb.Entry, error) {
	title, ok, suffix := name, true, path.Ext(entry.FileName())
	switch entry.Kind {
	case kb.Page:
		title, ok = PageTitle(name)
	case kb.Attachment, kb.Document:
		if title, ok = strings.CutSuffix(name, suffix); strings.HasSuffix(entry.Name, suffix) {
			title = name
		}
	}
	if entry.Name = title; !ok || title == "" {
		return entry, fmt.Errorf("the service cannot change an entry's type, so its name must still end in %s", suffix)
	}
	return entry, nil
}

func (w *remoteJob) movedAway(entry kb.Entry) bool {
	return entry.ParentID != "" && entry.ParentID != kb.EntryID(w.Origin.Parent)
}

// move changes only what we changed of an entry's title and parent.
func (w *remoteJob) move(entry kb.Entry) (result Result, err error) {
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
		return result, errBothMoved
	}
	result = Result{Name: wanted.FileName(), Asked: w.Place, Note: w.sharedTitle(wanted)}
	namesakes, err := w.namesakes(w.Place.Name)
	if _, taken := w.rival(namesakes); taken {
		return result, errTaken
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
	w.left.Store(entry.ID, true)
	err = w.confirm(func() (bool, error) {
		now, err := w.backend.Entry(w.ctx, entry.ID)
		result.Stamp = now.EditedAt
		return now.Name == wanted.Name && (now.ParentID == "" || now.ParentID == wanted.ParentID), err
	})
	return result, err
}

// delete removes an entry that is as it was when it was deleted here, and has no children.
func (w *remoteJob) delete(entry kb.Entry) (result Result, err error) {
	if result, err = w.lastLook(entry); err != nil {
		return result, err
	}
	if !entry.ShownAs(w.Origin.Name) || w.movedAway(entry) {
		return result, errMovedAway
	}
	children, err := w.children(entry.ID)
	if err != nil {
		return result, err
	}
	for _, child := range children {
		if _, left := w.left.Load(child.ID); !left {
			return result, errChildren
		}
	}
	if !w.Dry {
		err = w.sendDelete(entry, result.Before)
	}
	if err == nil {
		w.left.Store(entry.ID, true)
	}
	return result, err
}

// lastLook reads what is about to be deleted, and checks it against the base or else the time.
func (w *remoteJob) lastLook(entry kb.Entry) (result Result, err error) {
	switch entry.Kind {
	case kb.Folder:
		return result, nil
	case kb.Page:
		result.Before, err = w.backend.Text(w.ctx, entry)
	case kb.Attachment:
		var size int64
		if size, err = w.backend.Size(w.ctx, entry); err == nil && size <= maxKept {
			result.Before, err = w.download(entry)
		}
		result.NotKept = size > maxKept
	default:
		result.NotKept = true
	}
	changed := entry.EditedAt.After(w.Stamp)
	if w.Base != "" && !result.NotKept {
		changed = !bytes.Equal(result.Before, w.Original) && !samePage(w.Path, result.Before, w.Original)
	}
	if err == nil && changed {
		err = ErrDeletedChanged
	}
	return result, err
}

func (w *remoteJob) sendDelete(entry kb.Entry, before []byte) error {
	if err := w.journal.begin(&intent{Base: w.Base, Before: before}, true); err != nil {
		return err
	}
	switch err := w.backend.Client().DeleteEntry(w.ctx, entry.ID); {
	case errors.Is(err, errors.ErrUnsupported):
		return errors.Join(errors.New("this server cannot delete entries; delete it on the web, or 'git restore' it and move it to an archive folder"), w.journal.drop())
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return w.confirm(func() (bool, error) {
		_, err := w.backend.Entry(w.ctx, entry.ID)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return true, nil
		}
		return false, err
	})
}
