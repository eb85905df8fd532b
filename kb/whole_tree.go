package kb

import (
	"errors"
	"io/fs"

	"lx/kb/internal/store"
	"lx/vfs"
)

// listWhole lists the space that holds parent, and keeps every listing, since all came at the price of one.
func (f *FS) listWhole(cache *store.Store, lister Lister, parent Entry) (*store.Listing, error) {
	listings, err := fetch(f, "tree "+parent.SpaceID, func() (map[string]*store.Listing, error) {
		started := f.options.Now()
		tree, err := lister.Tree(f.ctx, parent.SpaceID)
		listings := make(map[string]*store.Listing, len(tree))
		rows := make(map[string][]store.Row, len(tree))
		var moves []store.Event
		for id, children := range tree {
			rows[id] = rowsOf(children)
			moves = append(moves, f.movesBetween(cache, FileID(id, ChildrenDir), rows[id])...)
		}
		cache.PutEvents(moves...)
		for id := range tree {
			listings[id] = cache.PutListing(FileID(id, ChildrenDir), rows[id], started, f.options.Now)
		}
		return listings, err
	})
	if err == nil && listings[parent.ID] == nil {
		err = fs.ErrNotExist
	}
	if id := f.listingID(parent); f.lost(cache, id, err) {
		cache.DropListing(id, f.options.Now())
	}
	return listings[parent.ID], err
}

// locateBelow is Locate for a Lister. It looks through every listing, which takes one call a space at most.
func (f *FS) locateBelow(dirName, id string) (string, error) {
	dir, err := f.directory(dirName)
	if err != nil {
		return "", err
	}
	if name, ok := dir.nameOf(id); ok {
		return vfs.Child(dirName, name), nil
	}
	for i := range dir.listing.Len() {
		if fileTypeOf(dir.listing.Flags(i)) != ChildrenDir {
			continue
		}
		if name, err := f.locateBelow(vfs.Child(dirName, string(dir.listing.Name(i))), id); !errors.Is(err, fs.ErrNotExist) {
			return name, err
		}
	}
	return "", fs.ErrNotExist
}
