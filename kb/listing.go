package kb

import (
	"errors"
	"io/fs"
	"slices"

	"lx/kb/internal/store"
	"lx/vfs"
)

// listingID is the cache's id for the list of an entry's children, or of the spaces for the zero Entry.
func (s *source) listingID(parent Entry) string {
	if parent.ID == "" {
		return s.spacesKey()
	}
	return FileID(parent.ID, ChildrenDir)
}

// cachedListing returns nil and stale if there is none.
func (f *FS) cachedListing(cache *store.Store, parent Entry) (*store.Listing, freshness) {
	listing, ok := cache.Listing(f.listingID(parent))
	if !ok {
		return nil, stale
	}
	return listing, f.freshness(cache, listing.Checked, parent.SpaceID)
}

// listing returns a fresh list of an entry's children, or of the spaces.
func (f *FS) listing(cache *store.Store, parent Entry) (*store.Listing, error) {
	listing, freshness := f.cachedListing(cache, parent)
	if freshness == unconfirmed {
		if err := f.askWhatChanged(cache, parent.SpaceID); err != nil {
			return nil, err
		}
		listing, freshness = f.cachedListing(cache, parent)
	}
	if freshness == fresh {
		return listing, nil
	}
	id := f.listingID(parent)
	return fetch(f, "list "+id, func() (*store.Listing, error) {
		old, freshness := f.cachedListing(cache, parent)
		if freshness == fresh {
			return old, nil // Another goroutine has just fetched it.
		}
		if lister, ok := f.backend.(Lister); ok && parent.ID != "" {
			return f.listWhole(cache, lister, parent)
		}
		started := f.options.Now()
		children, err := f.children(cache, parent)
		if f.lost(cache, id, err) && old != nil {
			cache.DropListing(id, started)
		}
		if err != nil && parent.ID == "" {
			// It must not pass for a missing file, which scripts test for and go on.
			return nil, vfs.Unavailable(err)
		} else if err != nil {
			return nil, err
		}
		if old != nil {
			f.compare(cache, parent, old, children)
		}
		rows := rowsOf(children)
		cache.PutEvents(f.movesBetween(cache, id, rows)...)
		return cache.PutListing(id, rows, started, f.options.Now), nil
	})
}

// compare invalidates other listings when a directory's children have changed without notice.
func (f *FS) compare(cache *store.Store, parent Entry, old *store.Listing, children []Entry) {
	left := make(map[string]bool, old.Len())
	for i := range old.Len() {
		if row, ok := old.Row(i); ok {
			left[EntryID(row.ID)] = true
		}
	}
	arrived := false
	for _, child := range children {
		arrived = arrived || !left[child.ID] && f.editAge(child.CreatedAt, old.Checked) > feedOverlap
		delete(left, child.ID)
	}
	switch {
	case parent.ID == "":
		// A space that is no longer shown may be cached under another choice of spaces.
		for root := range left {
			cache.DropListing(FileID(root, ChildrenDir), f.options.Now())
		}
	case (arrived || len(left) > 0) && !old.Checked.IsZero() && !f.invalidatedAfter(cache, parent.SpaceID, old.Checked):
		// Nothing told of this change. If it is a move, some other listing has it wrong too.
		f.invalidateSpace(cache, parent.SpaceID, f.snapshot.now)
	}
}

func (f *FS) children(cache *store.Store, parent Entry) ([]Entry, error) {
	if parent.ID != "" {
		children, err := f.backend.Children(f.ctx, parent)
		for i := range children {
			children[i].SpaceID = parent.SpaceID
		}
		return children, err
	}
	spaces, err := f.spaces()
	roots := make([]Entry, len(spaces))
	for i, space := range spaces {
		roots[i] = space.Root()
		f.noteStamp(cache, space)
	}
	return roots, err
}

func (f *FS) spaces() (visible []Space, err error) {
	refs := f.options.Spaces
	// One list serves for several names, each of which would take the whole list to find.
	if len(refs) != 1 {
		if visible, err = f.backend.Spaces(f.ctx); len(refs) == 0 || errors.Is(err, ErrUnavailable) {
			return visible, err
		}
	}
	chosen := make([]Space, len(refs))
	for i, ref := range refs {
		named := slices.DeleteFunc(slices.Clone(visible), func(s Space) bool { return s.Name != ref && s.ID != ref })
		if len(named) == 1 {
			chosen[i] = named[0]
			continue
		}
		chosen[i], err = f.backend.Space(f.ctx, ref)
		if err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

// lost reports whether a read failed because its file is gone or denied, so that
// no copy may be kept. What is gone also leaves its parent's listing.
func (f *FS) lost(cache *store.Store, id string, err error) bool {
	if !errors.Is(err, fs.ErrNotExist) {
		return errors.Is(err, fs.ErrPermission)
	}
	if parentKey, _, ok := cache.Parent(id); ok {
		cache.InvalidateListing(parentKey, f.options.Now())
	}
	return true
}
