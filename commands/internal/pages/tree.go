package pages

import (
	"io/fs"
	"iter"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/ignore"
	"lx/vfs"
)

// tree says which files a command reads. Like rg, it passes over hidden and ignored ones.
type tree struct {
	roots []string
	stdin file
	// markdown keeps a walk to pages, and unread says that no text is wanted.
	markdown, unread bool
	// query rules out files by their text, except those whose name rescues them.
	query   vfs.Query
	rescues func(name string) bool
}

// newTree takes operands, of which "-" is standard input. With none it takes the working directory.
func newTree(c *command.Call, operands []string) tree {
	var t tree
	for _, operand := range operands {
		t.roots = append(t.roots, pathOrAddress(c.FS, operand))
	}
	if len(operands) == 0 {
		t.roots = []string{"."}
	}
	if slices.Contains(operands, "-") {
		t.stdin = file{path: "-", explicit: true, held: true}
		t.stdin.text, t.stdin.err = c.ReadAll("-")
	}
	return t
}

// operandsOrPipe is the operands, or standard input if there are none and it is a pipe.
func operandsOrPipe(c *command.Call) []string {
	if len(c.Args) == 0 && c.StdinPiped {
		return []string{"-"}
	}
	return c.Args
}

// at is the same tree with one root.
func (t tree) at(root string) tree {
	t.roots = []string{root}
	return t
}

func (t tree) files(view *vfs.View) iter.Seq[file] {
	return func(yield func(file) bool) {
		for _, root := range t.roots {
			if root == "-" && !yield(t.stdin) || root != "-" && !t.below(view, root, yield) {
				return
			}
		}
	}
}

func (t tree) below(view *vfs.View, root string, yield func(file) bool) bool {
	for step := range (vfs.Walk{FollowRoot: true, Arrange: t.arrange(view, root)}).From(view, root) {
		found := file{path: step.Path, entry: step.DirEntry, explicit: step.Depth == 0, err: step.Err}
		if root == "." {
			found.path = strings.TrimPrefix(found.path, "./")
		}
		if step.Err == nil && step.IsDir() {
			continue
		}
		if holder, ok := step.DirEntry.(vfs.CachedFile); ok && !t.unread {
			found.text, found.held = holder.Cached()
		}
		if !found.explicit && !t.unread && !t.markdown {
			found.doubled = vfs.AsDoubled(step.DirEntry)
		}
		if !yield(found) {
			return false
		}
	}
	return true
}

func (t tree) arrange(view *vfs.View, root string) func(*vfs.Entry, []fs.DirEntry) []fs.DirEntry {
	unignored := new(ignore.Filter).Arrange(view)
	narrowed := view.Narrow(root, t.query)
	return func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		children = withoutDoubles(children, t.unread)
		if _, indexed := dir.DirEntry.(vfs.Identified); indexed && t.query.Op != vfs.QueryAll {
			children = t.narrow(narrowed, dir.Path, children)
		}
		return slices.DeleteFunc(unignored(dir, children), func(child fs.DirEntry) bool {
			return !child.IsDir() && (!child.Type().IsRegular() || t.markdown && !isMarkdown(child.Name()))
		})
	}
}

func (t tree) narrow(narrowed *vfs.View, dir string, children []fs.DirEntry) []fs.DirEntry {
	admitted, err := narrowed.ReadDir(dir)
	if err != nil {
		return children
	}
	return slices.DeleteFunc(children, func(child fs.DirEntry) bool {
		name := child.Name()
		for len(admitted) > 0 && admitted[0].Name() < name {
			admitted = admitted[1:]
		}
		return !child.IsDir() && (len(admitted) == 0 || admitted[0].Name() != name) && (t.rescues == nil || !t.rescues(name))
	})
}

// withoutDoubles leaves out an attachment's extracted text where no text is wanted, and else its bytes if they are binary.
func withoutDoubles(children []fs.DirEntry, unread bool) []fs.DirEntry {
	if !unread {
		return slices.DeleteFunc(children, vfs.Opaque)
	}
	return slices.DeleteFunc(children, func(child fs.DirEntry) bool {
		info, identified := child.(interface {
			fs.FileInfo
			vfs.Identified
		})
		return identified && strings.HasSuffix(child.Name(), ".txt") && vfs.IsDerived(info)
	})
}
