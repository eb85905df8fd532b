package push

import (
	"maps"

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
