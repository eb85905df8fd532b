package kb

import "lx/kb/internal/store"

// copy returns the cache's copy of a file, if it is current.
func (f *file) copy() (store.Copy, bool) {
	fsys := f.dir.fs
	if linked, ok := f.dir.cache.Linked(f.dir.listing, f.index, fsys.snapshot.usable); ok {
		return linked, true
	}
	if f.IsDir() || f.Opaque() {
		return store.Copy{}, false
	}
	text, wanted, ok := f.text()
	return text.Copy, ok && fsys.current(text.Stamp, wanted)
}

// CachedSize and Cached make a listed file a vfs.CachedFile.
func (f *file) CachedSize() (int, bool) {
	held, ok := f.copy()
	return held.Len(), ok
}

func (f *file) Cached() ([]byte, bool) {
	held, ok := f.copy()
	if !ok {
		return nil, false
	}
	return held.Bytes()
}
