package kb

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"lx/vfs"
)

var _ vfs.Catalog = (*FS)(nil)

// shownEntry is Entry for a file that must show one.
func (f *FS) shownEntry(name string) (Entry, error) {
	entry, _, err := f.Entry(name)
	if err == nil && entry.ID == "" {
		err = errors.ErrUnsupported
	}
	return entry, err
}

// Record implements vfs.Catalog.
func (f *FS) Record(name string) (vfs.Record, error) {
	e, err := f.shownEntry(name)
	record := vfs.Record{ID: e.ID, Type: e.Type, Title: e.Name, SpaceID: e.SpaceID, ParentID: e.ParentID, Edited: e.EditedAt, Owner: e.Owner, Editor: e.Editor}
	if e.CreatedAt.Unix() > 0 {
		record.Created = e.CreatedAt
	}
	return record, err
}

// URL implements vfs.Catalog.
func (f *FS) URL(name string) (string, error) {
	f = f.bound()
	entry, err := f.shownEntry(name)
	if err != nil {
		return "", err
	}
	linker, ok := f.backend.(Addresser)
	if !ok {
		return "", errors.ErrUnsupported
	}
	// Addresses differ only in the id, so one is kept as a pattern, and citing needs no call.
	const placeholder = "ENTRY-ID"
	key := "/url " + entry.SpaceID
	if entry.ParentID == "" {
		key += " root"
	}
	cache := f.opened.Load()
	note, _ := cache.Note(key)
	day, pattern, _ := strings.Cut(string(note), " ")
	if today := f.snapshot.now.UTC().Format("20060102"); pattern == "" || day != today && !f.options.Offline {
		address, err := fetch(f, "url "+entry.ID, func() (string, error) { return linker.URL(f.ctx, entry) })
		if err != nil || entry.ParentID != "" && strings.Count(address, entry.ID) != 1 {
			return address, err
		}
		pattern = strings.Replace(address, entry.ID, placeholder, 1)
		cache.PutNote(key, []byte(today+" "+pattern))
	}
	return strings.Replace(pattern, placeholder, entry.ID, 1), nil
}

// Resolve implements vfs.Catalog.
func (f *FS) Resolve(ref string) (string, error) {
	f = f.bound()
	id := ref
	if linker, ok := f.backend.(Linker); ok {
		if linked, ok := linker.EntryID(ref); ok {
			id = linked
		}
	}
	if id == ref && (!strings.Contains(ref, "://") || strings.Contains(ref, "/spaces/")) {
		if name, err := f.spaceNamedIn(ref); name != "" || err != nil {
			return name, err
		}
	}
	if strings.Contains(id, "://") {
		return "", errors.ErrUnsupported
	}
	name, err := f.locateEntry(id)
	locator, ok := f.backend.(Locator)
	if !errors.Is(err, fs.ErrNotExist) || !ok {
		return name, err
	}
	if _, err = fetch(f, "entry "+id, func() (Entry, error) { return locator.Entry(f.ctx, id) }); err == nil {
		err = vfs.ErrElsewhere
	}
	return "", err
}

// shownSpace is a space's id, and its path.
type shownSpace struct{ id, dir string }

// spacesAt returns the space that holds dir, or all that it holds.
func (f *FS) spacesAt(dir string) ([]shownSpace, error) {
	entry, _, err := f.Entry(dir)
	if err != nil || entry.ID != "" {
		return []shownSpace{{entry.SpaceID, dir}}, err
	}
	children, err := f.list("/")
	spaces := make([]shownSpace, len(children))
	for i, child := range children {
		spaces[i] = shownSpace{child.(*file).entry().SpaceID, path.Join("/", child.Name())}
	}
	return spaces, err
}

// spaceNamedIn returns the path of the space whose id ends ref's path, or "".
func (f *FS) spaceNamedIn(ref string) (string, error) {
	ref, _, _ = strings.Cut(ref, "?")
	spaces, err := f.spacesAt("/")
	for _, space := range spaces {
		if err == nil && space.id == path.Base(ref) {
			return space.dir, nil
		}
	}
	return "", err
}

// locateEntry is Locate for an entry of unknown kind.
func (f *FS) locateEntry(id string) (string, error) {
	root, err := f.find("/")
	if err != nil {
		return "", err
	}
	first, second := id, FileID(id, ChildrenDir)
	if _, isFile := f.cachedPath(root, first); !isFile {
		if _, isFolder := f.cachedPath(root, second); isFolder {
			first, second = second, first
		}
	}
	name, err := f.Locate(first)
	if errors.Is(err, fs.ErrNotExist) {
		name, err = f.Locate(second)
	}
	return name, err
}
