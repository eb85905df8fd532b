package target

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/publish"
	"lx/vfs/draft"
)

// newEntry is the entry that a new file of some name becomes.
func (w *remoteJob) newEntry(name string) kb.Entry {
	if w.Dir {
		return kb.Entry{Kind: kb.Folder, Name: name}
	} else if title, isPage := kb.PageTitle(name); isPage {
		return kb.Entry{Kind: kb.Page, Name: title}
	}
	return kb.Entry{Kind: kb.Attachment, Name: name}
}

// askedEntry is the entry that an intent has asked for. Only an upload has a
// goal and no steps, whatever a file of its name would become now.
func (w *remoteJob) askedEntry(under *intent) kb.Entry {
	if under.Goal != "" && len(under.Steps) == 0 {
		return kb.Entry{Kind: kb.Attachment, Name: under.Place.Name}
	}
	return w.newEntry(under.Place.Name)
}

// create makes an entry, unless the journal shows that an earlier attempt has.
func (w *remoteJob) create(under *intent) (result publish.Result, err error) {
	if under != nil && under.Progress.Entry == "" {
		if under, err = w.findMade(under); err != nil {
			return result, err
		}
	}
	if under == nil {
		if under, result.Idle, err = w.make(); err != nil || w.Dry {
			return publish.Result{Name: w.newEntry(w.Place.Name).FileName(), Idle: result.Idle}, err
		}
	}
	id, kind := under.Progress.Entry, w.askedEntry(under).Kind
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
		result.ID = kb.FileID(id, kb.ChildrenDir)
	}
	result.Note = cmp.Or(result.Note, w.sharedTitle(entry))
	result.Name, result.Asked, result.Stamp = entry.FileName(), under.Place, entry.EditedAt
	return result, err
}

// vanished is the error for a new entry that does not show. In time it counts as deleted, and is made again.
func (w *remoteJob) vanished(under *intent) error {
	if w.Now().Sub(under.Progress.At) < maxLag {
		return errLagging
	}
	return errors.Join(publish.ErrGone, w.Journal.Drop())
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
	made = &intent{Place: w.Place, Parent: w.Parent, Goal: string(w.Content), Intent: publish.Intent{Progress: publish.Progress{At: w.Now()}}}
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
		return nil, false, publish.ErrTaken
	} else if err != nil || w.Dry {
		return nil, false, err
	}
	for _, other := range namesakes {
		made.Known = append(made.Known, other.ID)
	}
	if err := w.Journal.Begin(made, true); err != nil {
		return nil, false, err
	}
	entry, err = w.ask(entry, made.Steps)
	if err != nil && !lexiang.OutcomeUnknown(err) {
		return nil, false, errors.Join(err, w.Journal.Drop())
	}
	if made.Progress.At = w.Now(); err == nil {
		made.Progress.Entry = entry.ID
	}
	return made, false, errors.Join(err, w.Journal.Advance(made.Progress, false))
}

// seedSteps checks that a new page can be stored, and returns the step that makes its quotes, if it has any.
func (w *remoteJob) seedSteps() ([]step, error) {
	blocks, err := w.parse()
	if err != nil {
		return nil, err
	}
	if blocks, err = w.fit(nil, blocks); err != nil {
		return nil, err
	}
	steps, err := plan(nil, blocks)
	if err == nil {
		err = w.checkCopies(blocks)
	}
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
	wanted := w.askedEntry(under)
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
		return err == nil && slices.EqualFunc(seeded, live, alikeThroughout), err
	case kb.Attachment:
		data, err := w.download(entry)
		return err == nil && string(draft.BlobOf(data)) == under.Goal, err
	}
	return true, nil
}
