package folder

import (
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"lx/kb/internal/store"
	"lx/vfs"
)

// rowsPerTask lets the cores share a large directory.
const rowsPerTask = 256

// check is how a tree differs from its index.
type check struct {
	cache *store.Store
	// dirs has the indexed directories of the tree, by path. It is empty if its root is not indexed.
	dirs map[string]indexedDir
	// above has the listings of the directories that hold the tree, by path.
	above map[string]*store.Listing
	// changed has the paths of the indexed files and directories that are no longer as they were.
	changed map[string]bool
}

type indexedDir struct {
	id      string
	listing *store.Listing
}

// task is some rows of a listing to compare with the files in dir.
type task struct {
	dir      string
	listing  *store.Listing
	from, to int
}

// check compares the tree at a path with the index.
func (x *index) check(root string) *check {
	c := &check{cache: x.cache(), dirs: map[string]indexedDir{}, above: map[string]*store.Listing{}, changed: map[string]bool{}}
	if own, ok := c.find(root); ok {
		c.compare(x.path, c.addTasks([]task{own}, root, own.listing, own.from))
	}
	if done, _ := c.cache.Note(completeNote); len(c.changed) > 0 || len(done) == 0 {
		x.syncSoon()
	}
	return c
}

// find returns the task of a directory's own row.
func (c *check) find(path string) (own task, ok bool) {
	own = task{dir: "/", to: 1}
	own.listing, ok = c.cache.Listing(rootID)
	at := "/"
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if ok {
			own.listing, _, ok = c.child(own.listing, own.from)
		}
		if ok {
			c.above[at] = own.listing
			own.from, ok = own.listing.Find(name)
		}
		own.dir, own.to, at = at, own.from+1, vfs.Child(at, name)
	}
	return own, ok
}

// child returns the listing of a row that is an indexed directory.
func (c *check) child(parent *store.Listing, row int) (listing *store.Listing, id string, ok bool) {
	if parent.Flags(row) != directory|indexed {
		return nil, "", false
	}
	found, _ := parent.Row(row)
	listing, ok = c.cache.Listing(found.ID)
	return listing, found.ID, ok
}

// addTasks adds those of the directory that is a row of parent, and of all below it.
func (c *check) addTasks(tasks []task, path string, parent *store.Listing, row int) []task {
	listing, id, ok := c.child(parent, row)
	if !ok {
		return tasks
	}
	c.dirs[path] = indexedDir{id, listing}
	for from := 0; from < listing.Len(); from += rowsPerTask {
		tasks = append(tasks, task{path, listing, from, min(from+rowsPerTask, listing.Len())})
	}
	for row := range listing.Len() {
		if listing.Flags(row) == directory|indexed {
			tasks = c.addTasks(tasks, vfs.Child(path, string(listing.Name(row))), listing, row)
		}
	}
	return tasks
}

func (c *check) compare(folder string, tasks []task) {
	var next atomic.Int64
	var mu sync.Mutex
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(tasks)); i = next.Add(1) - 1 {
			for _, name := range tasks[i].changed(folder) {
				mu.Lock()
				c.changed[vfs.Clean(vfs.Child(tasks[i].dir, name))] = true
				mu.Unlock()
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(tasks)/2) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

// changed returns the names of the rows whose files differ.
func (t task) changed(folder string) (names []string) {
	dir := open(filepath.Join(folder, t.dir))
	defer dir.close()
	for row := t.from; row < t.to; row++ {
		if t.listing.Flags(row)&indexed == 0 {
			continue
		}
		name := string(t.listing.Name(row))
		if now, ok := dir.status(name); !ok || !now.signature().Equal(t.listing.Version(row)) {
			names = append(names, name)
		}
	}
	return names
}
