package push

import (
	"bytes"
	"context"
	"strings"

	"lx/internal/base/linediff"
	"lx/vfs/draft"
)

// This file settles a [draft.Doubt]: a push shows it and stops, and a pull marks it or picks a side.

// SameText reports whether two texts of a file differ at most in how they spell one page.
func SameText(name string, a, b []byte) bool { return bytes.Equal(a, b) || samePage(name, a, b) }

// versionsInDoubt returns a draft's text as it was written, and with the change that it may have undone.
func (t *Drafts) versionsInDoubt(c Change) (ours, theirs []byte, err error) {
	if theirs, err = t.set.Read(c.Doubt.To); err != nil || c.Deleted {
		return nil, theirs, err
	}
	if ours, err = t.set.Read(c.Content); err != nil || c.Doubt.From == "" {
		return ours, theirs, err
	}
	from, err := t.set.Read(c.Doubt.From)
	if err != nil {
		return nil, nil, err
	}
	if merged, err := Reconcile(c.Path, from, ours, theirs, Theirs); err == nil {
		theirs = merged
	}
	return ours, theirs, nil
}

// refuseDoubt returns the conflict that keeps a change in doubt from being pushed.
func (t *Drafts) refuseDoubt(c Change) error {
	ours, theirs, err := t.versionsInDoubt(c)
	switch {
	case err != nil:
		return err
	case c.Deleted:
		return errDeletedUnseen
	}
	conflict := &Conflict{Reason: "it was written whole, and lacks a change by someone else that its writer may not have seen"}
	if IsBinary(ours) || IsBinary(theirs) {
		return conflict
	}
	var versions strings.Builder
	d := linediff.Compare(context.Background(), ours, theirs, linediff.Options{})
	for _, change := range d.Changes {
		versions.Write(appendMarked(nil, appendLines(nil, d.Old, change.Old.Start, change.Old.End), appendLines(nil, d.New, change.New.Start, change.New.End)))
	}
	conflict.Versions = versions.String()
	return conflict
}

var errDeletedUnseen = &Conflict{Reason: "deleted here, with someone else's edit that was not pushed; 'git pull -X theirs' brings it back"}

// settleDoubt lets a side win, or else marks both versions in the file. It returns the change as it then is.
func (t *Drafts) settleDoubt(c Change, pull Pull) (_ Change, conflict error) {
	ours, theirs, err := t.versionsInDoubt(c)
	if err != nil {
		return c, err
	}
	text, err := pull.Side.pick(ours, theirs)
	switch {
	case err == nil:
	case c.Deleted:
		return c, errDeletedUnseen
	case IsBinary(ours) || IsBinary(theirs):
		return c, err
	case bytes.Equal(ours, theirs):
		text = ours
	default:
		text, conflict = MarkDifferences(ours, theirs), ErrMarked
	}
	if pull.Side != Neither {
		if err := pull.Keep(c); err != nil {
			return c, err
		}
	}
	d := c.Draft
	d.Doubt, d.Deleted = draft.Doubt{}, c.Deleted && pull.Side == Ours
	err = t.set.Update(func(tx *draft.Tx) (err error) {
		if now, _ := t.set.Get(d.ID); !sameDraft(now, c.Draft) {
			return errEditedMeanwhile
		}
		if !d.Deleted {
			d.Size = int64(len(text))
			d.Content, err = tx.Save(text)
		}
		if d.Content == d.Base && !d.Deleted {
			d.Content, d.Base, d.Size = "", "", 0
		}
		tx.Put(d)
		return err
	})
	if err != nil {
		return c, err
	}
	c.Draft = d
	return c, conflict
}
