package push

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"maps"
	"sync"

	"lx/kb"
	"lx/kb/merge"
	"lx/kb/publish"
	"lx/vfs"
)

// filesAdded returns the ids of the images and other files that changes add to pages.
func (r *Repo) filesAdded(changes []Change) (map[string]bool, error) {
	added := map[string]bool{}
	for _, c := range changes {
		if _, isPage := kb.PageTitle(c.Path); !isPage || c.Content == "" {
			continue
		}
		c, text, err := r.Tree.Load(c)
		if vfs.IsMissing(err) {
			continue // It has just been pushed under another name, or removed.
		} else if err != nil {
			return nil, err
		}
		files := publish.FilesIn(merge.ParseBase(text))
		if len(files) > 0 && c.Base != "" {
			base, _ := r.Tree.Before(c) // Without it, every file counts as added.
			for id := range publish.FilesIn(merge.ParseBase(base)) {
				delete(files, id)
			}
		}
		maps.Copy(added, files)
	}
	return added, nil
}

// PictureStash returns where the pictures of imported drafts wait for their push. It lasts as long as drafts do.
func (r *Repo) PictureStash() *publish.Stash {
	return publish.StashOf(cmp.Or(r.Lasting, r.State), nil)
}

// stash returns the stash for a push of some changes. A page may have been copied or moved
// between this source and a neighbour, so the stash serves, and can draw on, those too.
func (r *Repo) stash(changes []Change) *publish.Stash {
	neighbours := sync.OnceValue(func() []*Repo {
		if r.Neighbours == nil {
			return nil
		}
		return r.Neighbours()
	})
	stash := publish.StashOf(r.State, func() (map[string]bool, error) {
		wanted, err := r.filesAdded(changes)
		for _, other := range neighbours() {
			theirs, _ := other.Tree.Changes() // One that is down must not stop this push.
			added, _ := other.filesAdded(theirs)
			if err == nil {
				maps.Copy(wanted, added)
			}
		}
		return wanted, err
	})
	stash.Elsewhere = func(ctx context.Context, id string) (io.ReadCloser, error) {
		if body, err := r.PictureStash().Open(id); err == nil {
			return body, nil
		}
		for _, other := range neighbours() {
			if body, err := publish.StashOf(other.State, nil).Open(id); err == nil {
				return body, nil
			} else if body, err := other.Download(ctx, id); err == nil {
				return body, nil
			}
		}
		return nil, fs.ErrNotExist
	}
	return stash
}
