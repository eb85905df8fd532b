package kb

import (
	"io/fs"

	"lx/kb/internal/store"
)

// listWhole lists the space that holds parent, and keeps every listing, since all came at the price of one.
func (f *FS) listWhole(cache *store.Store, lister Lister, parent Entry) (*store.Listing, error) {
	listings, err := fetch(f, "tree "+parent.SpaceID, func() (map[string]*store.Listing, error) {
		started := f.options.Now()
		tree, err := lister.Tree(f.ctx, parent.SpaceID)
		listings := make(map[string]*store.Listing, len(tree))
		for id, children := range tree {
			listings[id] = cache.PutListing(FileID(id, ChildrenDir), rowsOf(children), started, f.options.Now)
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

// locateInTrees is Locate for a Lister, whose cache knows of every file once the top of each space is fresh.
func (f *FS) locateInTrees(root *file, id string) (string, error) {
	spaces, err := f.spacesAt("/")
	for _, space := range spaces {
		if err == nil {
			_, err = f.directory(space.dir)
		}
	}
	if err != nil {
		return "", err
	} else if name, ok := f.confirmedPath(root, id); ok {
		return name, nil
	}
	return "", fs.ErrNotExist
}
