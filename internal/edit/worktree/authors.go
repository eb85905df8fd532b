package worktree

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"

	"lx/internal/base/atomicfile"
	"lx/internal/edit/push"
	"lx/vfs/draft"
)

// # The authors, version 1
//
// What an editor changes on disk is the unnamed author's. ".lxworktree/authors.json"
// is a [credits], which says whose drafts the other changes on disk came from.
const creditsVersion = 1

type credits struct {
	Version int `json:"version"`
	// Changes is keyed by id.
	Changes map[string]credit `json:"changes"`
}

// credit is the authors of a change, and how they left it. If it differs now, the unnamed author has joined them.
type credit struct {
	Authors draft.Authors `json:"authors"`
	Path    string        `json:"path"`
	Deleted bool          `json:"deleted,omitempty"`
	Content draft.Blob    `json:"content,omitempty"`
}

var errCredits = errors.New(MetaDir + "/authors.json is damaged, or was written by a later lx; without it, every change on disk is the unnamed author's")

func (t *Tree) readCredits() (map[string]credit, error) {
	data, err := atomicfile.ReadFile(t.meta("authors.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored credits
	if json.Unmarshal(data, &stored) != nil || stored.Version != creditsVersion {
		return nil, errCredits
	}
	return stored.Changes, nil
}

func (t *Tree) writeCredits(changes map[string]credit) error {
	if len(changes) > 0 {
		return atomicfile.WriteJSON(t.meta("authors.json"), credits{creditsVersion, changes})
	}
	if err := atomicfile.Remove(t.meta("authors.json")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// creditFor is how a change is now.
func (t *Tree) creditFor(c push.Change, authors draft.Authors) (_ credit, err error) {
	if c.Content == unread {
		c, _, err = t.read(c)
	}
	return credit{authors, c.Path, c.Deleted, c.Content}, err
}

// withAuthors gives a change on disk the authors that were noted for it.
func (t *Tree) withAuthors(c push.Change, was credit) push.Change {
	now, err := t.creditFor(c, was.Authors)
	c.Authors = was.Authors
	if err != nil || now != was {
		c.Authors = was.Authors.With(draft.Authors(draft.Unnamed))
	} else {
		c.Content = now.Content // So that a later save shows.
	}
	return c
}

// attribute gives each change its authors: those of its part on disk, and those of the drafts over that.
func (t *Tree) attribute(changes []push.Change, s *scan) error {
	if len(s.drafts) == 0 {
		stored, err := t.readCredits()
		for i, c := range changes {
			if was, ok := stored[c.ID]; ok {
				changes[i] = t.withAuthors(c, was)
			}
		}
		return err
	}
	onDisk, err := t.OnDisk().changesOf(s.beneath)
	if err != nil {
		return err
	}
	byID, byDiskPath, byPath := map[string]draft.Authors{}, map[string]draft.Authors{}, map[string]draft.Authors{}
	for _, c := range onDisk {
		byID[c.ID] = c.Writers()
		byDiskPath[c.Path] = c.Writers()
	}
	for _, d := range s.drafts {
		if id := s.beneath.owner[d.OldPath]; id != "" && !d.IsNew() {
			byID[id] = byID[id].With(d.Writers())
		}
		byPath[d.Path] = byPath[d.Path].With(d.Writers())
		if d.Deleted || d.Placed() && !d.IsNew() {
			byPath[d.OldPath] = byPath[d.OldPath].With(d.Writers())
		}
	}
	for i, c := range changes {
		authors := byID[c.ID].With(byPath[c.Path])
		if c.Placed() && !c.IsNew() {
			authors = authors.With(byPath[c.OldPath])
		}
		if d, err := t.overlay.Draft(c.Path); err == nil {
			authors = authors.With(byDiskPath[d.OriginPath]) // A draft may have moved it, or its directory.
		}
		changes[i].Authors = authors
	}
	return nil
}

// keepingAuthors runs edit, which changes the folder, and gives the changes
// on disk the authors that they have in before.
func (t *Tree) keepingAuthors(before []push.Change, edit func() error) error {
	stored, err := t.readCredits()
	if err != nil {
		return err
	}
	byID, byPath, next := map[string]draft.Authors{}, map[string]draft.Authors{}, map[string]credit{}
	for _, c := range before {
		byID[c.ID], byPath[c.Path] = c.Writers(), c.Writers()
		if !c.Authors.Only(draft.Unnamed) {
			next[c.ID] = credit{Authors: c.Authors}
		}
	}
	if len(next)+len(stored) == 0 {
		return edit()
	}
	// After a crash these match nothing, so the changes count as shared.
	if err := t.writeCredits(next); err != nil {
		return err
	}
	failure := edit()
	after, err := t.OnDisk().Changes()
	if err != nil {
		return cmp.Or(failure, err)
	}
	clear(next)
	for _, c := range after {
		if authors := cmp.Or(byID[c.ID], byPath[c.Path]); !authors.Only(draft.Unnamed) {
			next[c.ID], _ = t.OnDisk().creditFor(c, authors) // What cannot be read counts as shared.
		}
	}
	return cmp.Or(failure, t.writeCredits(next))
}

// forgetAuthors drops what is noted of changes that are gone.
func (t *Tree) forgetAuthors() error {
	stored, err := t.readCredits()
	if err != nil || len(stored) == 0 {
		return err
	}
	changes, err := t.OnDisk().Changes()
	if err != nil {
		return err
	}
	live := map[string]credit{}
	for _, c := range changes {
		if was, ok := stored[c.ID]; ok {
			live[c.ID] = was
		}
	}
	return t.writeCredits(live)
}
