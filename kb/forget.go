package kb

import (
	"lx/kb/internal/store"
)

// Forget makes the next read of each entry, and of its children's list, go to
// the source. Call it after changing an entry, and with both parents after a move.
func (f *FS) Forget(entryIDs ...string) { f.forget(forgetting{Entries: entryIDs}) }

// ForgetLists makes the next read go to the source for the list of each entry's
// children, and for the list that holds it. It keeps their texts.
func (f *FS) ForgetLists(entryIDs ...string) { f.forget(forgetting{Lists: entryIDs}) }

func (f *FS) forget(g forgetting) {
	f = f.bound()
	if cache, err := f.cache(); err == nil {
		f.apply(cache, g)
		f.tellReplicas(cache, g)
	}
}

func (f *FS) apply(cache *store.Store, g forgetting) {
	now := f.options.Now()
	for _, id := range g.Entries {
		cache.InvalidateListing(FileID(id, ChildrenDir), now)
		f.setAside(cache, FileID(id, TextFile))
		f.setAside(cache, FileID(id, ExtractFile))
		cache.PutNote(id, nil)
	}
	for _, id := range g.Lists {
		cache.InvalidateListing(FileID(id, ChildrenDir), now)
		for _, fileType := range []FileType{TextFile, ChildrenDir} {
			if parentKey, _, held := cache.Parent(FileID(id, fileType)); held {
				cache.InvalidateListing(parentKey, now)
			}
		}
	}
	if g.All {
		f.invalidateSpace(cache, everySpace, now)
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
	f.tellReplicas(cache, forgetting{All: true})
	return nil
}
