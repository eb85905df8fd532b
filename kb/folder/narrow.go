package folder

import (
	"io/fs"
	"math"
	"sync"
	"time"

	"github.com/spf13/afero"

	"lx/internal/search/rank"
	"lx/kb/internal/store"
	"lx/vfs"
)

// narrowing is one search's use of the index.
type narrowing struct {
	dir   string
	query vfs.Query
	// check is made at the first listing, and so is the filter.
	check func() *check

	mu     sync.Mutex
	filter *store.Filter
}

// Narrow leaves out of listings the files that the index rules out, and the directories that hold only those.
func (f *FS) Narrow(dir string, query vfs.Query) afero.Fs {
	n := &narrowing{dir: vfs.Clean(dir), query: query}
	if f.narrowing != nil && f.narrowing.dir == n.dir {
		n.check = f.narrowing.check // It is the same search's second walk.
	} else {
		n.check = sync.OnceValue(func() *check { return f.check(n.dir) })
	}
	return &FS{Host: f.Host, index: f.index, narrowing: n}
}

// LeftOut implements rank.Indexer.
func (f *FS) LeftOut() ([]rank.Indexed, error) {
	if f.narrowing == nil || f.narrowing.filter == nil {
		return nil, nil
	}
	if f.narrowing.check().hasNewRules(f.path) {
		f.syncSoon()
		return nil, rank.ErrOutdated
	}
	return f.narrowing.filter.LeftOut()
}

// admit is the query for the file or directory at a path.
func (c *check) admit(path string) vfs.Query {
	if dir, isDir := c.dirs[path]; isDir {
		return vfs.Query{Op: vfs.QueryID, Text: dir.id}
	}
	return vfs.Query{Op: vfs.QueryID, Text: path[1:]}
}

// withIDs is a query with the store's ids in place of paths, which are the ids that drafts go by.
func (c *check) withIDs(query vfs.Query) vfs.Query {
	if query.Op == vfs.QueryID {
		return c.admit(vfs.Clean(query.Text))
	}
	subs := make([]vfs.Query, len(query.Sub))
	for i, sub := range query.Sub {
		subs[i] = c.withIDs(sub)
	}
	query.Sub = subs
	return query
}

// keep returns the rows of a listing that the search must look at.
func (n *narrowing) keep(c *check, listing *store.Listing) []int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.filter == nil {
		either := vfs.Query{Op: vfs.QueryOr, Sub: []vfs.Query{c.withIDs(n.query)}}
		for path := range c.changed {
			either.Sub = append(either.Sub, c.admit(path))
		}
		n.filter = c.cache.Filter(either, store.Period{Until: math.MaxInt64})
	}
	return n.filter.Keep(listing, func(time.Time) bool { return true })
}

func (f *FS) narrowedListing(path string) (entries []fs.DirEntry, err error) {
	c := f.narrowing.check()
	dir, isIndexed := c.dirs[path]
	if !isIndexed {
		return f.Host.ReadDir(path)
	}
	entryOf := func(listed vfs.HostEntry, row int) fs.DirEntry {
		e := &entry{HostEntry: listed, dir: path, row: row}
		if len(c.changed) == 0 || !c.changed[vfs.Child(path, listed.Name())] {
			e.listing, e.filter = dir.listing, f.narrowing.filter
		}
		return e
	}
	if !c.changed[path] {
		for _, row := range f.narrowing.keep(c, dir.listing) {
			entries = append(entries, entryOf(f.Listed(path, string(dir.listing.Name(row)), modeOf(dir.listing.Flags(row))), row))
		}
		return entries, nil
	}
	// Names have come or gone, so only the host can list them.
	all, err := f.Host.ReadDir(path)
	if err != nil {
		return nil, err
	}
	isKept := make([]bool, dir.listing.Len())
	for _, row := range f.narrowing.keep(c, dir.listing) {
		isKept[row] = true
	}
	for _, listed := range all {
		if row, known := dir.listing.Find(listed.Name()); !known {
			entries = append(entries, listed)
		} else if isKept[row] {
			entries = append(entries, entryOf(listed.(vfs.HostEntry), row))
		}
	}
	return entries, nil
}

// entry is a listed file that has a row.
type entry struct {
	vfs.HostEntry
	dir string
	// listing and filter are nil if the file has changed.
	listing *store.Listing
	row     int
	filter  *store.Filter
}

// IndexID implements rank.IndexedFile.
func (e *entry) IndexID() string { return vfs.Child(e.dir, e.Name())[1:] }

// Extracted implements rank.ExtractedFile.
func (e *entry) Extracted() ([]byte, bool) {
	if e.filter == nil {
		return nil, false
	}
	text, ok := e.filter.Extracted(e.listing, e.row)
	return text, ok && len(text) > 0
}
