package kb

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
		f.voidSpace(cache, space.id, now)
	}
	cache.VoidListing(f.spacesKey(), now)
	f.generation.Add(1)
	return nil
}
