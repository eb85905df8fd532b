package list

import (
	"path"
	"strings"

	"github.com/spf13/afero"

	"lx/commands/internal/filter"
	"lx/vfs"
)

// entryCost is roughly the memory that an empty file takes, besides its name.
const entryCost = 256

// mountLists replaces each root, in this command's view, by a tree of the paths that it lists.
func (t *tree) mountLists(roots []string) error {
	view := t.c.FS
	for _, root := range roots {
		source := root
		if root == "." {
			source = "-"
		}
		list, err := filter.ReadAll(t.c, source)
		if err != nil {
			return err
		}
		view = view.WithMount(view.Abs(root), t.treeOf(string(list)))
	}
	t.c.FS = view
	return nil
}

// treeOf makes an empty file for each path, unless it ends in a slash or leads to another.
func (t *tree) treeOf(list string) afero.Fs {
	var files []string
	memory := vfs.NewMemory(nil)
	for line := range strings.Lines(list) {
		line = strings.TrimRight(line, "\r\n")
		t.c.Reserve(len(line) + entryCost*(1+strings.Count(line, "/")))
		dir, name := path.Split(line)
		if memory.MkdirAll(path.Join("/", dir), 0o755) == nil && name != "" {
			files = append(files, path.Join("/", line))
		}
	}
	for _, name := range files {
		_ = afero.WriteFile(memory, name, nil, 0o644) // It fails for what turned out to be a directory.
	}
	return memory
}
