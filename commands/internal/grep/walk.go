package grep

import (
	"errors"
	"io/fs"
	"iter"
	"strings"
	"syscall"

	"lx/vfs"
)

// fileWeight is the bytes that a file of unknown size counts for in a batch.
const fileWeight = 8 << 10

// target is a file to search, or a failure to report in its place.
type target struct {
	path string
	// name is the path as printed.
	name string
	// explicit marks an operand, as against a file that a walk found.
	explicit bool
	// stream marks what can be read only once, and may never end.
	stream bool
	// holder, if set, has the file's size bytes at hand; cold says that they must be fetched.
	holder vfs.CachedFile
	size   int
	cold   bool
	loader vfs.Loader
	// doubled is set if the file's twin is to be searched too, and so only one of them will be.
	doubled vfs.Doubled
	err     error
}

// hold notes a listing or a Stat that has the file's bytes. They are read later, on another core.
func (t *target) hold(holder vfs.CachedFile) {
	size, held := holder.CachedSize()
	if t.cold = !held; held {
		t.holder, t.size = holder, size
	}
}

// walker says which files to search.
type walker struct {
	operands []string
	// implicit says that the operand "." was not typed, and so is not printed.
	implicit  bool
	stdinName string
	recursive bool
	// walk returns the way through one operand.
	walk func(*vfs.View) vfs.Walk
	// admits, if set, can rule out an operand.
	admits func(name string, info fs.FileInfo) bool
	// query rules out files that would print nothing.
	query vfs.Query
	// order, if set, rearranges all the files.
	order func(*vfs.View, []target)
	// loop is reported for a link that leads back up the tree.
	loop error
	// namesOnly says that no file will be read. Otherwise binary attachments are only counted, in opaque.
	namesOnly bool
	opaque    int
}

// single returns the only operand, if it needs no walk.
func (w *walker) single(view *vfs.View) (target, bool) {
	if len(w.operands) != 1 {
		return target{}, false
	}
	file, isDir, admitted := w.operand(view, w.operands[0])
	return file, admitted && !isDir
}

func (w *walker) operand(view *vfs.View, name string) (file target, walked, admitted bool) {
	if name == "-" {
		return target{path: name, name: w.stdinName, explicit: true, stream: true}, false, true
	}
	info, err := view.Stat(name)
	file = target{path: name, name: name, explicit: true, err: err}
	if err != nil {
		return file, false, true
	}
	file.stream = !info.Mode().IsRegular()
	if holder, ok := info.(vfs.CachedFile); ok {
		file.hold(holder)
	}
	return file, info.IsDir() && w.recursive, w.implicit || w.admits == nil || w.admits(name, info)
}

// files yields the files in order. Before it waits for a listing it yields a zero target.
func (w *walker) files(view *vfs.View) iter.Seq[target] {
	return func(yield func(target) bool) {
		for _, name := range w.operands {
			file, walked, admitted := w.operand(view, name)
			if admitted && (walked && !w.below(view, name, yield) || !walked && !yield(file)) {
				return
			}
		}
	}
}

func (w *walker) below(view *vfs.View, root string, yield func(target) bool) bool {
	if w.query.Op != vfs.QueryAll {
		view = view.Narrow(root, w.query)
	}
	walk, filtered := w.walk(view), filteredTwins{}
	walk.Arrange = filtered.watch(walk.Arrange)
	for entry := range walk.From(view, root) {
		file := target{path: entry.Path, name: entry.Path, err: entry.Err}
		if w.implicit {
			file.name = strings.TrimPrefix(file.name, "./")
		}
		switch {
		case errors.Is(file.err, syscall.ELOOP):
			file.err = w.loop
		case file.err != nil:
		case entry.IsDir() && view.Cold(entry.Path):
			file = target{}
		case entry.IsDir():
			continue
		case !w.namesOnly && vfs.Opaque(entry.DirEntry):
			w.opaque++
			continue
		case !w.namesOnly:
			if holder, ok := entry.DirEntry.(vfs.CachedFile); ok {
				file.hold(holder)
			}
			file.loader, _ = entry.DirEntry.(vfs.Loader)
			if doubled := vfs.AsDoubled(entry.DirEntry); doubled != nil && !filtered.hasTwinOf(entry.Path) {
				file.doubled = doubled
			}
		}
		if !yield(file) {
			return false
		}
	}
	return true
}

// filteredTwins has the paths of the doubled files that flags such as --include have ruled out.
// The twin of one is searched whatever it holds, so that no text is missed.
type filteredTwins map[string]bool

type arranger = func(*vfs.Entry, []fs.DirEntry) []fs.DirEntry

func (f filteredTwins) watch(arrange arranger) arranger {
	return func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		mark := func(filtered bool) {
			for _, child := range children {
				if vfs.AsDoubled(child) != nil {
					f[vfs.Child(dir.Path, child.Name())] = filtered
				}
			}
		}
		before := len(f)
		mark(true)
		children = arrange(dir, children)
		if len(f) > before {
			mark(false)
		}
		return children
	}
}

func (f filteredTwins) hasTwinOf(path string) bool {
	return f[path+".txt"] || f[strings.TrimSuffix(path, ".txt")]
}

func (t *target) weight() int {
	if t.holder != nil {
		return t.size + fileWeight/8
	}
	return fileWeight
}

func (t *target) isPause() bool { return t.path == "" && t.err == nil }

// ordered is files, rearranged if an order is asked for.
func (w *walker) ordered(view *vfs.View) iter.Seq[target] {
	if w.order == nil {
		return w.files(view)
	}
	var all []target
	for file := range w.files(view) {
		if !file.isPause() {
			all = append(all, file)
		}
	}
	w.order(view, all)
	return vfs.Each(all)(view)
}

// batches groups the files. Batches start small, so that a reader such as head
// can stop the search early, and a file that must be fetched ends its batch, so
// that fetches overlap.
func (w *walker) batches(view *vfs.View) iter.Seq[[]target] {
	return func(yield func([]target) bool) {
		var batch []target
		weight, budget := 0, fileWeight
		for file := range w.ordered(view) {
			if !file.isPause() {
				batch, weight = append(batch, file), weight+file.weight()
			}
			// A mount that does not say which files are cold is asked about the first.
			slow := file.isPause() || file.stream || file.cold || len(batch) == 1 && file.holder == nil && view.Cold(file.path)
			if len(batch) == 0 || weight < budget && !slow {
				continue
			}
			if !yield(batch) {
				return
			}
			batch, weight, budget = make([]target, 0, len(batch)), 0, min(budget+weight/2, bufferSize)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// searchable reports whether a walk takes a child. Links that are not followed,
// and devices, are left out; a link that is followed and dangles is an error to report.
func searchable(child fs.DirEntry, follows bool) bool {
	kind := child.Type()
	return kind.IsRegular() || kind.IsDir() || follows && kind&fs.ModeSymlink != 0
}
