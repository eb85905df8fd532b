package kb

import (
	"io/fs"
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

	mu sync.Mutex
	// filter is made late, when the cache has been opened.
	filter *store.Filter
}

// Narrow leaves out of listings the pages that the index rules out, and the directories that hold only those.
func (f *FS) Narrow(dir string, query vfs.Query) afero.Fs {
	narrowed := *f.bound()
	narrowed.narrowing = &narrowing{dir: vfs.Clean(dir), query: query}
	return &narrowed
}

func (f *FS) filteredListing(dir *directory) ([]fs.DirEntry, error) {
	n := f.narrowing
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.filter == nil {
		n.filter = dir.cache.Filter(n.query, f.snapshot.usable)
	}
	var isFresh func(time.Time) bool
	if dir.entry.ID != "" { // The directory of spaces is in none, and each has its own freshness.
		isFresh = func(checked time.Time) bool { return f.freshness(dir.cache, checked, dir.entry.SpaceID) == fresh }
	}
	rows := n.filter.Keep(dir.listing, isFresh)
	files, entries := make([]filteredFile, len(rows)), make([]fs.DirEntry, len(rows))
	for i, row := range rows {
		if !dir.listing.RowIntact(row) {
			return nil, errDamaged
		}
		files[i] = filteredFile{file{dir, string(dir.listing.Name(row)), row}, n.filter}
		entries[i] = &files[i]
	}
	return entries, nil
}

// LeftOut implements rank.Indexer.
func (f *FS) LeftOut() ([]rank.Indexed, error) {
	if f.narrowing == nil || f.narrowing.filter == nil {
		return nil, nil
	}
	return f.narrowing.filter.LeftOut()
}

// Meaning implements rank.Meaningful.
func (f *FS) Meaning() rank.Meaning { return f.options.Meaning }

// IndexedSums returns the sums by which vectors know the pages in the index.
func (f *FS) IndexedSums() []uint64 {
	if cache := f.opened.Load(); cache != nil {
		return cache.Sums()
	}
	return nil
}

// filteredFile is a file that a filter has kept, and a vfs.ExcerptReader.
type filteredFile struct {
	file
	filter *store.Filter
}

func (f *filteredFile) ReadExcerpts(into *vfs.Excerpts) bool {
	return f.filter.ReadExcerpts(f.dir.listing, f.index, into)
}

// IndexID implements rank.IndexedFile.
func (f *filteredFile) IndexID() string { return f.ID() }
