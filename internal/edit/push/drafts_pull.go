package push

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"lx/kb"
	"lx/kb/merge"
	"lx/kb/publish"
	"lx/vfs"
	"lx/vfs/draft"
)

// errEditedMeanwhile is why a pull leaves a file alone.
var errEditedMeanwhile = errors.New("it was edited during the pull; pull again")

// Pull implements Tree. Files without drafts are read afresh when next needed.
func (t *Drafts) Pull(pull Pull) (outcomes []Outcome, err error) {
	if err := t.expire(); err != nil {
		return nil, err
	}
	changes, err := t.Changes()
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return !pull.Wanted(c) })
	overlay, results := t.bound(), make([]Outcome, len(changes))
	err = each(len(changes), func(i int) error {
		results[i] = t.update(overlay, changes[i], pull)
		if errors.Is(results[i].Err, vfs.ErrUnavailable) {
			return results[i].Err
		}
		return nil
	})
	for i, c := range changes {
		if c.Lost && !c.Elsewhere && err == nil {
			results[i] = t.reattach(c, pull)
		}
	}
	outcomes = slices.DeleteFunc(results, func(o Outcome) bool { return o.Action == "" && o.Err == nil })
	if err != nil {
		return outcomes, err
	}
	return outcomes, t.Tidy()
}

// update settles a change's doubt, and then puts it on what the source has now.
func (t *Drafts) update(overlay *vfs.Overlay, c Change, pull Pull) (outcome Outcome) {
	unfinished := pull.Unfinished != nil && pull.Unfinished(c)
	if c.InDoubt() && !c.Lost {
		var err error
		c, err = t.settleDoubt(c, pull)
		outcome = c.Outcome(Merge, err)
		if err != nil || !c.Changes() {
			return outcome
		}
	}
	if c.Lost || c.IsNew() || unfinished {
		return outcome
	}
	if action, err := t.rebase(overlay, c, pull); action != "" || err != nil {
		return c.Outcome(action, err)
	}
	return outcome
}

// expire makes the next reads go to the source.
func (t *Drafts) expire() error {
	if t.remote == nil {
		return nil
	}
	drafts, _, err := t.mounted()
	if err != nil {
		return err
	}
	remote := t.remote.WithContext(t.ctx)
	for _, d := range drafts {
		if !d.IsNew() {
			remote.Forget(kb.EntryID(d.ID))
		}
	}
	return remote.ForgetListings()
}

// rebase puts a draft on what the source has now. It returns no action if that changes nothing.
func (t *Drafts) rebase(overlay *vfs.Overlay, c Change, pull Pull) (action Action, conflict error) {
	base, side := overlay.Unwrap(), pull.Side
	info, err := vfs.Lstat(base, c.OldPath)
	if err != nil {
		return Merge, err
	}
	was := c.Draft
	d := followMove(base, c)
	if c.Deleted {
		switch gained, err := t.gainedChildren(base, c); {
		case err != nil:
			return Merge, err
		case side == merge.Theirs && (gained || d.Origin != was.Origin):
			return Merge, t.drop(c, pull)
		case gained:
			return Merge, errGainedChildren
		case side == merge.Neither && d.Origin != was.Origin:
			return Merge, publish.ErrMovedAway
		}
	}
	var theirs, merged []byte
	if c.Base != "" || c.Outdated {
		if theirs, err = vfs.ReadFile(base, c.OldPath); err != nil {
			return Merge, err
		}
	}
	if changed := c.Base != "" && draft.BlobOf(theirs) != c.Base || c.Base == "" && c.Outdated; changed {
		action = Merge
		merged, conflict = t.reconcile(c, theirs, side)
		if conflict != nil && !errors.Is(conflict, merge.ErrMarked) {
			return action, conflict
		}
	}
	if action != "" && side != merge.Neither {
		if err := pull.Keep(c); err != nil {
			return Merge, err
		}
	}
	d.Stamp = info.ModTime()
	if action == "" && d == was {
		return "", nil
	}
	err = t.set.Update(func(tx *draft.Tx) (err error) {
		if now, _ := t.set.Get(d.ID); !sameDraft(now, was) {
			return errEditedMeanwhile
		}
		if action != "" {
			err = setVersions(tx, &d, theirs, merged, side)
		}
		tx.Put(d)
		return err
	})
	if err != nil {
		return Merge, err
	}
	return action, conflict
}

var errGainedChildren = &merge.Conflict{Reason: "deleted here, but it has new children at the source; 'git restore' it to see them"}

// gainedChildren reports whether the source has files below a deleted one that are neither deleted nor moved here.
func (t *Drafts) gainedChildren(base afero.Fs, c Change) (bool, error) {
	dir := c.OldPath
	if !c.Dir {
		var isPage bool
		dir, isPage = strings.CutSuffix(dir, kb.PageSuffix)
		if !isPage || !t.pagesHaveChildren(c.Scope) {
			return false, nil
		}
	}
	children, err := vfs.ReadDir(base, dir)
	if vfs.IsMissing(err) {
		return false, nil
	}
	return slices.ContainsFunc(children, func(child fs.DirEntry) bool {
		id := vfs.Child(dir, child.Name())
		if identified, ok := child.(vfs.Identified); ok {
			id = identified.ID()
		}
		own, _ := t.set.Get(id)
		entry, _ := t.set.Get(kb.EntryID(id))
		return !own.Deleted && !own.Placed() && !entry.Deleted && !entry.Placed()
	}), err
}

// followMove notes where the source has a file now. What we did not change of its place follows.
func followMove(base afero.Fs, c Change) draft.Draft {
	d := c.Draft
	origin := draft.Place{Parent: path.Dir(c.OldPath), Name: path.Base(c.OldPath)}
	if dir, err := base.Stat(origin.Parent); err != nil {
		return d
	} else if identified, ok := dir.(vfs.Identified); ok {
		origin.Parent = identified.ID()
	}
	if d.Placed() && d.Place.Name == d.Origin.Name {
		d.Place.Name = origin.Name
	}
	if d.Placed() && d.Place.Parent == d.Origin.Parent {
		d.Place.Parent = origin.Parent
	}
	d.Origin, d.OriginPath = origin, c.OldPath
	if d.Place == origin {
		d.Place = draft.Place{}
	}
	return d
}

func (t *Drafts) reconcile(c Change, theirs []byte, side merge.Side) ([]byte, error) {
	if c.Deleted && side == merge.Neither {
		return nil, publish.ErrDeletedChanged
	} else if c.Deleted {
		return nil, nil
	}
	ours, err := t.set.Read(c.Content)
	if err != nil {
		return nil, err
	} else if c.Base == "" {
		return side.Pick(ours, theirs)
	}
	base, err := t.set.Read(c.Base)
	if err != nil {
		return nil, err
	}
	return merge.Reconcile(c.Path, base, ours, theirs, side)
}

// setVersions gives a draft a new base and content.
func setVersions(tx *draft.Tx, d *draft.Draft, base, content []byte, side merge.Side) (err error) {
	if d.Base, err = tx.Save(base); err != nil {
		return err
	}
	if d.Deleted {
		d.Deleted = side == merge.Ours
	} else {
		d.Size = int64(len(content))
		d.Content, err = tx.Save(content)
	}
	if d.Content == d.Base || d.Content == "" && !d.Deleted {
		d.Content, d.Base, d.Size = "", "", 0
	}
	return err
}

// reattach gives a place to a draft whose entry or directory the source has deleted.
func (t *Drafts) reattach(c Change, pull Pull) Outcome {
	side := pull.Side
	overlay := t.boundAs(c.Authors.List()[0]) // The directories that are made for it are its author's.
	basePath, _, err := overlay.Paths(c.Draft)
	gone := !c.IsNew() && basePath == ""
	if gone && c.Content == "" && side != merge.Theirs {
		if err := t.proveGone(c); err != nil {
			return c.Outcome(Merge, err)
		}
	}
	switch {
	case err == nil && !gone:
		return Outcome{} // It came back with its directory.
	case gone && (c.Deleted || !c.Dir && (c.Content == "" || side == merge.Theirs)):
		return c.Outcome(Delete, t.drop(c, pull))
	}
	dir := path.Dir(c.Path)
	if err := overlay.MkdirAll(dir, 0o755); err != nil {
		return c.Outcome(Merge, err)
	}
	parent, err := overlay.Draft(dir)
	if err != nil {
		return c.Outcome(Merge, err)
	}
	c.Path = freeName(overlay, c)
	err = t.set.Update(func(tx *draft.Tx) error {
		d, ok := t.set.Get(c.ID)
		if !ok {
			return errEditedMeanwhile
		}
		tx.Drop(d.ID)
		if gone {
			d = draft.Draft{ID: draft.NewID(), Scope: d.Scope, Dir: d.Dir, Content: d.Content, Size: d.Size, Modified: d.Modified, Added: side == merge.Ours, Authors: d.Authors}
			for _, child := range t.set.Under(c.ID) {
				child.Place.Parent = d.ID
				tx.Put(child)
			}
		}
		d.Place = draft.Place{Parent: parent.ID, Name: path.Base(c.Path)}
		d.ParentPath = dir
		tx.Put(d)
		return nil
	})
	outcome := c.Outcome(Merge, err)
	outcome.Note = "deleted at the source, so a push will make it again"
	if err == nil && gone && !c.Dir && side == merge.Neither {
		outcome.Err = ErrKeptAsNew
	}
	return outcome
}

var errDenied = errors.New("access denied, so your change is kept; if it was deleted at the source, 'git pull -X theirs' or 'git restore' drops the change")

// proveGone checks that an entry which cannot be found is not only out of reach for now.
func (t *Drafts) proveGone(c Change) error {
	if t.remote == nil {
		return nil
	}
	locator, ok := t.remote.Backend().(kb.Locator)
	if !ok {
		return nil
	}
	switch _, err := locator.Entry(t.ctx, kb.EntryID(c.ID)); {
	case errors.Is(err, fs.ErrPermission):
		return errDenied
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return nil
}

// freeName is a change's path, or one like it if another file is there.
func freeName(overlay *vfs.Overlay, c Change) string {
	extension := path.Ext(c.Path)
	for name, n := c.Path, 1; ; n++ {
		// A folder's ids are paths, so its own id can be that of what has replaced it.
		if there, err := overlay.Draft(name); err != nil || there.ID == c.ID && there.Placed() {
			return name
		}
		name = fmt.Sprintf("%s~%d%s", strings.TrimSuffix(c.Path, extension), n, extension)
	}
}
