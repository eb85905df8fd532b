package vfs

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"time"

	"github.com/spf13/afero"
)

// Historian is a file system that remembers how its files were when it last saw them.
type Historian interface {
	// History tells what has been noticed since some time. List the directories of interest first.
	History(ctx context.Context, since time.Time) (History, error)
}

// History is what has happened to some files.
type History struct {
	Moves []Move
	// Earlier returns the text that a file had before it last changed. Read the file first. It is safe for concurrent use.
	Earlier func(name string) (Earlier, bool)
}

// Move is a change of place. From is empty for a new file, and To for one that is gone.
type Move struct {
	From, To string
	Dir      bool
	// At is when it was noticed.
	At time.Time
	// Draft says that it has not been pushed.
	Draft bool
}

// Earlier is a text that a file no longer has.
type Earlier struct {
	Text []byte
	// Seen is when the file was read with it, and Replaced when it was first read with another. Both are zero for a draft's base.
	Seen, Replaced time.Time
}

// History returns that of the mount which holds name, with absolute paths. Drafts count as changes too.
func (v *View) History(name string, since time.Time) (History, error) {
	fsys, point, _ := v.Mounted(name)
	c, _ := catalogOf(point, fsys)
	source := History{Earlier: func(string) (Earlier, bool) { return Earlier{}, false }}
	if historian, ok := beneath[Historian](fsys); ok {
		var err error
		if source, err = historian.History(v.Context(), since); err != nil {
			return History{}, err
		}
	}
	var shown History
	for _, m := range source.Moves {
		if m.From != "" {
			m.From = path.Join(point, m.From)
		}
		var err error
		if m.To != "" {
			m.To, err = c.shown(m.To)
		}
		if err == nil {
			shown.Moves = append(shown.Moves, m)
		} else if !IsMissing(err) {
			return History{}, err
		}
	}
	shown.Earlier = func(name string) (Earlier, bool) {
		_, _, inner := v.Mounted(name)
		if c.overlay == nil || c.overlay.untouched() {
			return source.Earlier(inner)
		}
		n, err := c.overlay.lookup(inner, true)
		if err != nil || n.basePath == "" {
			return Earlier{}, false
		} else if n.Content == "" {
			return source.Earlier(n.basePath)
		}
		text, err := c.overlay.drafts.Read(n.Base)
		return Earlier{Text: text}, n.Base != "" && err == nil
	}
	if c.overlay == nil || c.overlay.untouched() {
		return shown, nil
	}
	drafted, err := c.overlay.moves(point)
	shown.Moves = append(shown.Moves, drafted...)
	return shown, err
}

// moves returns the drafts that make, move or delete something. A draft does not say when it did, so At is zero.
func (o *Overlay) moves(point string) (moves []Move, err error) {
	for _, d := range o.drafts.All() {
		if !d.Placed() && !d.Deleted {
			continue
		}
		from, to, err := o.Paths(d)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		m := Move{Dir: d.Dir, Draft: true}
		if from != "" {
			m.From = path.Join(point, from)
		}
		if !d.Deleted {
			m.To = path.Join(point, to)
		}
		if m.From != m.To {
			moves = append(moves, m)
		}
	}
	return moves, nil
}

// beneath returns the first file system of some type at or below any drafts and other wrappers.
func beneath[T any](fsys afero.Fs) (found T, ok bool) {
	for {
		if found, ok = fsys.(T); ok {
			return found, true
		}
		wrapper, wraps := fsys.(interface{ Unwrap() afero.Fs })
		if !wraps {
			return found, false
		}
		fsys = wrapper.Unwrap()
	}
}

// People is a file system whose [Record]s know people by ids.
type People interface {
	// PersonName returns a person's name, or the id if the source does not give one.
	PersonName(id string) string
}

// PersonName names the Owner or the Editor of a file's [Record].
func (v *View) PersonName(file, id string) string {
	fsys, _, _ := v.Mounted(file)
	if people, ok := beneath[People](fsys); ok && id != "" {
		return people.PersonName(id)
	}
	return id
}
