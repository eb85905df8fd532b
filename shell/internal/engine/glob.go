package engine

import (
	"io/fs"
	"slices"

	"lx/vfs"
)

// IsGroup reports whether a directory holds several sources.
func (p *process) IsGroup(path string) bool { return p.files().Members(path) != nil }

// ReadDir lists a directory for a glob.
func (p *process) ReadDir(path string) ([]fs.DirEntry, error) { return p.files().ReadDir(path) }

// Prefetch lists the remote directories among those given, several at a time.
func (p *process) Prefetch(directories []string) {
	if len(directories) < 2 || !slices.ContainsFunc(directories, p.files().Cold) {
		return
	}
	list := func(view *vfs.View, directory string) error {
		_, err := view.ReadDir(directory)
		return err
	}
	for _, err := range vfs.Ahead(p.files(), vfs.Each(directories), list, nil) {
		if err != nil && !vfs.IsMissing(err) {
			return // the glob will meet it too, and say so
		}
	}
}

// Stat describes a file for a glob.
func (p *process) Stat(path string, followLinks bool) (fs.FileInfo, error) {
	if followLinks {
		return p.files().Stat(path)
	}
	return p.files().Lstat(path)
}
