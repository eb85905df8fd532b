package kb

// ForgetPlace is Forget for entries that may also have been renamed, moved or
// deleted: the listings that held them go too.
func (f *FS) ForgetPlace(entryIDs ...string) {
	f.ForgetLists(entryIDs...)
	f.Forget(entryIDs...)
}
