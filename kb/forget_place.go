package kb

// ForgetPlace is Forget for entries that may also have been renamed, moved or
// deleted: the listings that held them go too.
func (f *FS) ForgetPlace(entryIDs ...string) {
	cache, err := f.bound().cache()
	if err != nil {
		return
	}
	for _, id := range entryIDs {
		for _, face := range []Face{FaceText, FaceChildren} {
			if holder, _, held := cache.Holder(FileID(id, face)); held {
				cache.VoidListing(holder, f.options.Now())
			}
		}
	}
	f.Forget(entryIDs...)
}
