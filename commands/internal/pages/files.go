package pages

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"lx/commands/command"
	"lx/commands/internal/ignore"
	"lx/vfs"
)

const (
	maxPageSize = 64 << 20
	// sniffSize is how much of a file must be free of NUL for it to count as text.
	sniffSize = 8 << 10
	// firstRead takes in most pages with one system call.
	firstRead = 64 << 10
	maxBatch  = 64
)

var (
	errTooLarge = errors.New("larger than 64 MiB, the most that is read as a page")
	errBinary   = errors.New("not a text file in UTF-8")
)

// file is a file to read, or a failure to report in its place.
type file struct {
	path string
	// entry is nil for standard input, and for a file known only by its path.
	entry fs.DirEntry
	// explicit marks an operand, as against a file that a walk found.
	explicit bool
	// held says that text is the whole file already.
	held bool
	text []byte
	err  error
}

// read returns the file's text, which lasts until scratch is used again.
func (f *file) read(view *vfs.View, scratch *bytes.Buffer) ([]byte, error) {
	if f.err != nil {
		return nil, f.err
	}
	text, ok := f.text, f.held
	if !ok {
		text, ok = view.Lend(f.path)
	}
	if !ok {
		if err := readInto(scratch, view, f.path); err != nil {
			return nil, err
		}
		text = scratch.Bytes()
	}
	if isBinary(text) {
		return nil, errBinary
	}
	return text, nil
}

func isBinary(text []byte) bool { return bytes.IndexByte(text[:min(len(text), sniffSize)], 0) >= 0 }

// readInto stops early in a binary file.
func readInto(scratch *bytes.Buffer, view *vfs.View, name string) error {
	opened, err := view.Open(name)
	if err != nil {
		return err
	}
	defer opened.Close()
	scratch.Reset()
	scratch.Grow(firstRead + bytes.MinRead)
	if n, err := scratch.ReadFrom(io.LimitReader(opened, firstRead)); err != nil || n < firstRead || isBinary(scratch.Bytes()) {
		return err
	}
	if _, err = scratch.ReadFrom(io.LimitReader(opened, maxPageSize)); scratch.Len() > maxPageSize {
		return errTooLarge
	}
	return err
}

func isMarkdown(name string) bool {
	extension := path.Ext(name)
	return strings.EqualFold(extension, ".mdx") || strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown")
}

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
	t := tree{roots: operands}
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
		if holder, ok := step.DirEntry.(vfs.Holder); ok && !t.unread {
			found.text, found.held = holder.Held()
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
		children = withoutExtracts(children, t.unread)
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

// withoutExtracts leaves one file for each attachment: its extracted text only
// where text is wanted and the attachment's own bytes are binary.
func withoutExtracts(children []fs.DirEntry, unread bool) []fs.DirEntry {
	kept := children[:0]
	for _, child := range children {
		at, isTwin := 0, false
		if original, ok := strings.CutSuffix(child.Name(), ".txt"); ok {
			at, isTwin = slices.BinarySearchFunc(kept, original, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
			isTwin = isTwin && sameEntry(kept[at], child)
		}
		if !isTwin || !unread && vfs.Opaque(kept[at]) {
			kept = append(kept, child)
		}
	}
	return slices.DeleteFunc(kept, func(child fs.DirEntry) bool { return !unread && vfs.Opaque(child) })
}

func sameEntry(a, b fs.DirEntry) bool {
	first, ok := a.(vfs.Identified)
	second, also := b.(vfs.Identified)
	return ok && also && first.Identity().Entry == second.Identity().Entry
}

// batches groups files, so that handing them to a worker costs little. They
// start small, and a file that must be fetched ends one, so that fetches overlap.
func batches(view *vfs.View, files iter.Seq[file]) iter.Seq[[]file] {
	return func(yield func([]file) bool) {
		var batch []file
		size := 1
		for next := range files {
			batch = append(batch, next)
			if len(batch) < size && (next.held || !view.Cold(next.path)) {
				continue
			}
			if !yield(batch) {
				return
			}
			size = min(2*size, maxBatch)
			batch = make([]file, 0, size)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// each runs work on the files' texts concurrently, and yields the results in
// order. work must not keep the text. A file that cannot be read fails the command.
func each[Result any](c *command.Call, files func(*vfs.View) iter.Seq[file], work func(*vfs.View, *file, []byte) Result) iter.Seq2[*file, Result] {
	scratches := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	load := func(view *vfs.View, batch []file) []Result {
		scratch := scratches.Get().(*bytes.Buffer)
		defer scratches.Put(scratch)
		results := make([]Result, len(batch))
		for i := range batch {
			var text []byte
			if text, batch[i].err = batch[i].read(view, scratch); batch[i].err == nil {
				results[i] = work(view, &batch[i], text)
			}
		}
		return results
	}
	grouped := func(view *vfs.View) iter.Seq[[]file] { return batches(view, files(view)) }
	return func(yield func(*file, Result) bool) {
		for batch, results := range vfs.Ahead(c.FS, grouped, load, c.Out.Flush) {
			c.Checkpoint()
			for i := range batch {
				switch f := &batch[i]; {
				case f.err == nil && !yield(f, results[i]):
					return
				case f.err != nil && (f.explicit || !errors.Is(f.err, errBinary)):
					c.Failf("%s: %v", f.path, f.err)
				case f.err != nil && isMarkdown(f.path):
					c.Note("passed over %s: %v", f.path, f.err)
				}
			}
		}
	}
}

// relative shortens an absolute path that lies below the working directory.
func relative(view *vfs.View, name string) string {
	if name == view.Dir() {
		return "."
	}
	return strings.TrimPrefix(name, vfs.Child(view.Dir(), ""))
}
