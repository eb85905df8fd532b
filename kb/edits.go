package kb

import "strings"

// FileName is the name of the entry's own file, when no other entry has its title.
func (e Entry) FileName() string {
	stem, _ := e.stem()
	return stem + e.files()[0].suffix
}

// ShownAs reports whether the entry's own file can have a name, with or without a tag.
func (e Entry) ShownAs(name string) bool {
	stem, _ := e.stem()
	rest, hasStem := strings.CutPrefix(name, stem)
	tag, hasSuffix := strings.CutSuffix(rest, e.files()[0].suffix)
	return hasStem && hasSuffix && (tag == "" || tag == e.tag(6) || strings.HasPrefix(tag, e.tag(32)))
}

// CachedKind returns the kind of the entry that a file shows, if the cache has listed it.
func (f *FS) CachedKind(fileID string) (kind Kind, known bool) {
	cache, err := f.bound().cache()
	if err != nil {
		return 0, false
	}
	entry, _, known := cachedEntry(cache, fileID)
	return entry.Kind, known
}
