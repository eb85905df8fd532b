package kb

import (
	"io/fs"
	"sync"
	"time"

	"github.com/spf13/afero"

	"lx/kb/internal/store"
	"lx/vfs"
)

// narrowing is one search's use of the index.
type narrowing struct {
	dir   string
	query vfs.Query

	mu sync.Mutex
	// sieve is made late, when the cache has been opened.
	sieve *store.Sieve
}

// Narrow leaves out of listings the pages that the index rules out, and the directories that hold only those.
func (f *FS) Narrow(dir string, query vfs.Query) afero.Fs {
	narrowed := *f.bound()
	narrowed.narrowing = &narrowing{dir: vfs.Clean(dir), query: query}
	return &narrowed
}

func (f *FS) worthSearching(dir *directory) ([]fs.DirEntry, error) {
	n := f.narrowing
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sieve == nil {
		n.sieve = dir.cache.Sieve(n.query, f.reading.usable)
	}
	var isFresh func(time.Time) bool
	if dir.entry.ID != "" { // The directory of spaces is in none, and each has its own freshness.
		isFresh = func(checked time.Time) bool { return f.standing(dir.cache, checked, dir.entry.SpaceID) == fresh }
	}
	rows := n.sieve.Keep(dir.listing, isFresh)
	files, entries := make([]siftedFile, len(rows)), make([]fs.DirEntry, len(rows))
	for i, row := range rows {
		if !dir.listing.RowIntact(row) {
			return nil, errDamaged
		}
		files[i] = siftedFile{file{dir, string(dir.listing.Name(row)), row}, n.sieve}
		entries[i] = &files[i]
	}
	return entries, nil
}

// siftedFile is a file that a sieve has kept, and a vfs.Skimmer.
type siftedFile struct {
	file
	sieve *store.Sieve
}

func (f *siftedFile) Skim(into *vfs.Excerpts) bool { return f.sieve.Skim(f.dir.listing, f.index, into) }
