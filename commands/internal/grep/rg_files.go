package grep

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"lx/commands/command"
	"lx/commands/internal/ignore"
	"lx/vfs"
)

// rgFiles is the flags that say which files rg searches.
type rgFiles struct {
	filter                   ignore.Filter
	types                    typeFlags
	globs                    []typedGlob
	ignoreFiles              []string
	foldGlobs, noIgnoreFiles bool
	follows                  bool
	depth                    int
	maxSize                  int64
	order                    string
	reversed                 bool
}

type typedGlob struct {
	pattern string
	fold    bool
}

func (f *rgFiles) walker(c *command.Call, operands []string) (w walker, err error) {
	w = walker{operands: operands, stdinName: "<stdin>", recursive: true, walk: f.walk, loop: errors.New("File system loop found")}
	if w.implicit = len(operands) == 0; w.implicit {
		w.operands = []string{"."}
	}
	if f.order != "" && f.order != "none" && (f.order != "path" || f.reversed) {
		w.order = f.sort
	}
	for _, glob := range f.globs {
		if err := f.filter.Globs.Add(glob.pattern, glob.fold || f.foldGlobs); err != nil {
			return w, err
		}
	}
	if f.noIgnoreFiles {
		f.ignoreFiles = nil
	}
	for _, name := range f.ignoreFiles {
		rules, err := c.ReadAll(name)
		if err != nil {
			c.Warnf("%s: %v", name, err)
		}
		f.filter.Extra.AddFile(rules, f.filter.Fold)
	}
	f.filter.Own = ".rgignore"
	f.filter.Types, err = f.types.judge()
	return w, err
}

func (f *rgFiles) walk(view *vfs.View) vfs.Walk {
	unignored := f.filter.Arrange(view)
	arrange := func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		children = slices.DeleteFunc(unignored(dir, children), func(child fs.DirEntry) bool { return !searchable(child, f.follows) })
		if f.maxSize == unlimited {
			return children
		}
		var small []fs.DirEntry
		for child, large := range vfs.Ahead(view, vfs.Each(children), f.tooLarge, nil) {
			if !large {
				small = append(small, child)
			}
		}
		return small
	}
	return vfs.Walk{Levels: f.depth + 1, FollowRoot: true, Follow: f.follows, Arrange: arrange}
}

// tooLarge keeps a file whose size cannot be learnt, so that reading it reports why.
func (f *rgFiles) tooLarge(_ *vfs.View, child fs.DirEntry) bool {
	info, err := child.Info()
	if err != nil || child.IsDir() {
		return false
	}
	size, err := vfs.Size(info)
	return err == nil && size > f.maxSize
}

// sort orders files that come in the order of their paths. Only one time is kept
// for a file, so it stands for all three.
func (f *rgFiles) sort(view *vfs.View, files []target) {
	if f.order == "path" {
		slices.Reverse(files)
		return
	}
	times := make(map[string]time.Time, len(files))
	for _, file := range files {
		if info, err := view.Stat(file.path); err == nil {
			times[file.path] = info.ModTime()
		}
	}
	slices.SortStableFunc(files, func(a, b target) int {
		if f.reversed {
			a, b = b, a
		}
		return times[a.path].Compare(times[b.path])
	})
}
