package worktree

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/kb"
	"lx/vfs"
	"lx/vfs/draft"
)

// remoteFile is a file as the source has it now.
type remoteFile struct {
	id     string
	origin draft.Place
	// path is its name in the kb.FS.
	path        string
	dir, opaque bool
	stamp       time.Time
	// whole says that all below it is wanted.
	whole bool

	// data is its content, if fetched. err is why that, or its listing, could not be read.
	data    []byte
	fetched bool
	err     error
}

// fetchEach runs fetch on each file, and returns the first error that concerns them all.
func fetchEach(files []*remoteFile, fetch func(int, *remoteFile) error) error {
	var group errgroup.Group
	group.SetLimit(vfs.MaxFetches)
	for i, file := range files {
		group.Go(func() error {
			if file.err = fetch(i, file); errors.Is(file.err, vfs.ErrUnavailable) {
				return file.err
			}
			return nil
		})
	}
	return group.Wait()
}

// listRemote lists the space level by level, with files before directories. Extracted texts are left out.
// An entry that is listed again, by a cycle or a move meanwhile, keeps its first place.
func (t *Tree) listRemote(remote *kb.FS) (all []*remoteFile, err error) {
	wanted, err := t.wantedEntries(remote)
	if err != nil {
		return nil, err
	}
	root := &remoteFile{id: t.Root, path: "/", dir: true, whole: len(t.Entries) == 0}
	seen := map[string]bool{root.id: true}
	for dirs := []*remoteFile{root}; len(dirs) > 0; {
		listings := make([][]fs.DirEntry, len(dirs))
		err := fetchEach(dirs, func(i int, dir *remoteFile) (err error) {
			listings[i], err = remote.ReadDir(dir.path)
			return err
		})
		if err = errors.Join(err, t.ctx.Err()); err != nil {
			return nil, err
		} else if root.err != nil {
			return nil, root.err
		}
		var below []*remoteFile
		for i, dir := range dirs {
			for _, entry := range listings[i] {
				file := describe(dir, entry)
				whole, named := wanted[kb.EntryID(file.id)]
				_, tracked := t.set.Get(file.id)
				switch file.whole = dir.whole || whole; {
				case seen[file.id], !file.whole && !named && !tracked, !file.dir && kb.EntryID(file.id) != file.id:
				case file.dir:
					below = append(below, file)
				default:
					all = append(all, file)
				}
				seen[file.id] = true
			}
		}
		all, dirs = append(all, below...), below
	}
	return all, nil
}

func describe(dir *remoteFile, entry fs.DirEntry) *remoteFile {
	info, _ := entry.Info() // A row of a listing has it at hand.
	return &remoteFile{
		id: entry.(vfs.Identified).ID(), origin: draft.Place{Parent: dir.id, Name: entry.Name()}, path: vfs.Child(dir.path, entry.Name()),
		dir: entry.IsDir(), opaque: vfs.Opaque(entry), stamp: info.ModTime(),
	}
}

// wantedEntries has the entries of a partial copy as true, and those above them as false.
func (t *Tree) wantedEntries(remote *kb.FS) (map[string]bool, error) {
	wanted := map[string]bool{}
	for _, id := range t.Entries {
		ancestors, err := remote.Backend().(kb.Locator).Ancestors(t.ctx, id)
		if err != nil && !vfs.IsMissing(err) {
			return nil, err
		}
		for _, above := range ancestors {
			wanted[above.ID] = slices.Contains(t.Entries, above.ID)
		}
		wanted[id] = true
	}
	return wanted, nil
}
