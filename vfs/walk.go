package vfs

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"syscall"
)

// Entry is one step of a walk.
type Entry struct {
	// DirEntry is nil when the root itself cannot be found.
	fs.DirEntry
	// Path starts with the root as it was typed.
	Path string
	// Depth is 0 for the root.
	Depth int
	// Last says that no sibling follows.
	Last bool
	// Leaving marks a directory's second step, after its children.
	Leaving bool
	// Err marks a step that only reports a failure: a missing root, or a
	// directory, already yielded, that cannot be listed.
	Err error

	skipped bool
}

// Skip keeps the walk out of the directory that has just been yielded.
func (e *Entry) Skip() { e.skipped = true }

// Walk says how to go through a tree: depth first, in sorted order. On a remote
// mount it lists directories ahead of its reader, until the reader stops.
type Walk struct {
	// Levels, unless 0, is how many depths are yielded: 1 is the root alone.
	Levels int
	// FollowRoot resolves a root that is a symbolic link, and Follow every link.
	FollowRoot, Follow bool
	// Leave yields each directory again after its children, even a skipped one.
	Leave bool
	// Arrange, if set, filters and orders a directory's children in place.
	Arrange func(dir *Entry, children []fs.DirEntry) []fs.DirEntry
}

// From yields root and everything below it. An Entry stays valid after its step.
func (w Walk) From(view *View, root string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		stat := view.Lstat
		if w.FollowRoot || w.Follow {
			stat = view.statOrLink
		}
		info, err := stat(root)
		if err != nil {
			yield(&Entry{Path: root, Last: true, Err: err})
			return
		}
		entry, ok := info.(fs.DirEntry)
		if !ok {
			entry = fs.FileInfoToDirEntry(info)
		}
		walker := walker{Walk: w, view: view, yield: yield}
		defer walker.prefetcher.stop()
		walker.visit(&Entry{DirEntry: entry, Path: root, Last: true})
	}
}

// statOrLink describes what a link points to, or the link if it dangles.
func (v *View) statOrLink(name string) (fs.FileInfo, error) {
	if info, err := v.Stat(name); !IsMissing(err) {
		return info, err
	}
	return v.Lstat(name)
}

type walker struct {
	Walk
	view       *View
	yield      func(*Entry) bool
	prefetcher dirPrefetcher
	// ancestors holds the real paths of the open directories, when links are followed.
	ancestors []string
}

func (w *Walk) enters(depth int) bool { return w.Levels == 0 || depth+1 < w.Levels }

func (w *walker) visit(entry *Entry) bool {
	if !w.yield(entry) {
		return false
	}
	if !entry.IsDir() {
		return true
	}
	if !entry.skipped && w.enters(entry.Depth) && !w.descend(entry) {
		return false
	}
	if !w.Leave {
		return true
	}
	leaving := *entry
	leaving.Leaving = true
	return w.yield(&leaving)
}

func (w *walker) descend(dir *Entry) bool {
	if w.Follow {
		real, _ := w.view.RealPath(dir.Path) // ReadDir reports the same failure.
		if real != "" && slices.Contains(w.ancestors, real) {
			return w.report(dir, Fail("readdir", dir.Path, syscall.ELOOP))
		}
		w.ancestors = append(w.ancestors, real)
		defer func() { w.ancestors = w.ancestors[:len(w.ancestors)-1] }()
	}
	children, err := w.view.ReadDir(dir.Path)
	if err != nil {
		return w.report(dir, err)
	}
	if w.Follow {
		w.resolveLinks(dir.Path, children)
	}
	if w.Arrange != nil {
		children = w.Arrange(dir, children)
	}
	w.prefetcher.send(w.view, &w.Walk, dir.Path, dir.Depth, children)
	steps := make([]Entry, len(children))
	for i, child := range children {
		steps[i] = Entry{DirEntry: child, Path: Child(dir.Path, child.Name()), Depth: dir.Depth + 1, Last: i == len(children)-1}
		if !w.visit(&steps[i]) {
			return false
		}
	}
	return true
}

// report yields a directory's failure. Once the run is over, one report is enough.
func (w *walker) report(dir *Entry, err error) bool {
	failed := *dir
	failed.Err = err
	return w.yield(&failed) && w.view.ctx.Err() == nil
}

func (w *walker) resolveLinks(dir string, children []fs.DirEntry) {
	for i, child := range children {
		if child.Type()&fs.ModeSymlink == 0 {
			continue
		}
		if info, err := w.view.Stat(path.Join(dir, child.Name())); err == nil {
			children[i] = &Info{child.Name(), info.Size(), info.Mode(), info.ModTime()}
		}
	}
}
