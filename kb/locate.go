package kb

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"lx/vfs"
)

// Locate returns the path of the file with an id; see [FileID]. The error is
// fs.ErrNotExist if it is gone, or in a space that is not shown.
func (f *FS) Locate(id string) (string, error) {
	f = f.bound()
	root, err := f.find("/")
	if err != nil {
		return "", err
	}
	if name, ok := f.cachedPath(root, id); ok {
		if found, err := f.find(name); err == nil && found.ID() == id {
			return name, nil
		}
	}
	if _, whole := f.backend.(Lister); whole {
		return f.locateBelow("/", id)
	}
	locator, ok := f.backend.(Locator)
	if !ok {
		return "", fs.ErrNotExist
	}
	ancestors, err := fetch(f, "locate "+id, func() ([]Entry, error) { return locator.Ancestors(f.ctx, EntryID(id)) })
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errOffline) {
		return "", fs.ErrNotExist
	} else if err != nil {
		return "", err
	}
	name := "/"
	for i, step := range append(childrenIDs(ancestors), id) {
		if step == root.ID() {
			continue
		}
		if name, err = f.pathOfChild(name, step); i == 0 && errors.Is(err, fs.ErrNotExist) {
			return "", unmounted{}
		} else if err != nil {
			return "", err
		}
	}
	return name, nil
}

// unmounted is the error for a file that is missing only because its space is.
type unmounted struct{}

func (unmounted) Error() string   { return vfs.ErrElsewhere.Error() }
func (unmounted) Unwrap() []error { return []error{vfs.ErrElsewhere, fs.ErrNotExist} }

func childrenIDs(entries []Entry) (ids []string) {
	for _, entry := range entries {
		ids = append(ids, FileID(entry.ID, ChildrenDir))
	}
	return ids
}

// cachedPath is where the cache last saw a file.
func (f *FS) cachedPath(root *file, id string) (name string, ok bool) {
	cache := root.dir.cache
	for depth := 0; id != root.ID(); depth++ {
		parentKey, row, ok := cache.Parent(id)
		if strings.HasPrefix(parentKey, allSpacesID) {
			// Each choice of spaces has a listing of its own.
			space, err := f.directory("/")
			if err != nil {
				return "", false
			}
			first, found := space.nameOf(id)
			return "/" + first + name, found
		}
		listing, listed := cache.Listing(parentKey)
		if !ok || !listed || row >= listing.Len() || depth > maxDepth {
			return "", false
		}
		id, name = parentKey, "/"+string(listing.Name(row))+name
	}
	return vfs.Clean(name), true
}

func (d *directory) nameOf(id string) (string, bool) {
	for i := range d.listing.Len() {
		if row, _ := d.listing.Row(i); row.ID == id {
			return string(d.listing.Name(i)), true
		}
	}
	return "", false
}

// pathOfChild finds a file that the source says is in a directory, listing that again if need be.
func (f *FS) pathOfChild(dirName, id string) (string, error) {
	for relisted := false; ; relisted = true {
		dir, err := f.directory(dirName)
		if err != nil {
			return "", err
		}
		if name, ok := dir.nameOf(id); ok {
			return path.Join(dirName, name), nil
		}
		if relisted || dir.entry.ID == "" || !dir.listing.Checked.Before(f.snapshot.now) {
			return "", fs.ErrNotExist
		}
		f.Forget(dir.entry.ID)
	}
}
