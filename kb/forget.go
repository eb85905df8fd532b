package kb

import "lx/kb/internal/store"

// Forget makes the next read of each entry, and of its children's list, go to
// the source. Call it after changing an entry, and with both parents after a move.
func (f *FS) Forget(entryIDs ...string) {
	f.forgetChildren(entryIDs, func(cache *store.Store, id string) {
		f.setAside(cache, FileID(id, TextFile))
		f.setAside(cache, FileID(id, ExtractFile))
		cache.PutNote(id, nil)
	})
}

// ForgetLists makes the next read go to the source for the list of each entry's
// children, and for the list that holds it. It keeps their texts.
func (f *FS) ForgetLists(entryIDs ...string) {
	f.forgetChildren(entryIDs, func(cache *store.Store, id string) {
		for _, fileType := range []FileType{TextFile, ChildrenDir} {
			if parentKey, _, held := cache.Parent(FileID(id, fileType)); held {
				cache.InvalidateListing(parentKey, f.options.Now())
			}
		}
	})
}

// forgetChildren invalidates the list of each entry's children, and calls also for each.
func (f *FS) forgetChildren(entryIDs []string, also func(cache *store.Store, id string)) {
	f = f.bound()
	cache, err := f.cache()
	if err != nil {
		return
	}
	for _, id := range entryIDs {
		cache.InvalidateListing(FileID(id, ChildrenDir), f.options.Now())
		also(cache, id)
	}
	f.generation.Add(1)
}

// ForgetListings makes the next read of every directory go to the source. Call
// it, and Forget, after a write whose reach is not known.
func (f *FS) ForgetListings() error {
	f = f.bound()
	spaces, err := f.spacesAt("/")
	if err != nil {
		return err
	}
	cache, now := f.opened.Load(), f.options.Now()
	for _, space := range spaces {
		f.invalidateSpace(cache, space.id, now)
	}
	cache.InvalidateListing(f.spacesKey(), now)
	f.generation.Add(1)
	return nil
}
