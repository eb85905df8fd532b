package kb

import (
	"io/fs"
	"sync"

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
	// barren says of each directory looked at, by id, whether it is sure to hold no match.
	barren map[string]bool
}

// Narrow leaves out of listings the pages that the index rules out, and the directories that hold only those.
func (f *FS) Narrow(dir string, query vfs.Query) afero.Fs {
	narrowed := *f.bound()
	narrowed.narrowing = &narrowing{dir: vfs.Clean(dir), query: query, barren: map[string]bool{}}
	narrowed.narrowing.keepNamed(query)
	return &narrowed
}

func (n *narrowing) keepNamed(query vfs.Query) {
	if query.Op == vfs.QueryID {
		n.barren[query.Text] = false
	}
	for _, sub := range query.Sub {
		n.keepNamed(sub)
	}
}

func (f *FS) worthSearching(dir *directory) (entries []fs.DirEntry, err error) {
	n := f.narrowing
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sieve == nil {
		n.sieve = dir.cache.Sieve(n.query)
	}
	for _, row := range n.sieve.Keep(dir.listing, f.reading.usable) {
		found, err := dir.file(row, string(dir.listing.Name(row)))
		if err != nil {
			return nil, err
		}
		if !found.IsDir() || !f.isBarren(dir.cache, found.ID(), found.entry().SpaceID) {
			entries = append(entries, found)
		}
	}
	return entries, nil
}

// isBarren looks through a directory in the cache alone, which is several times
// quicker than a walk. Anything that is not known to be fresh counts as a match.
func (f *FS) isBarren(cache *store.Store, id, spaceID string) bool {
	n := f.narrowing
	if barren, known := n.barren[id]; known {
		return barren
	}
	n.barren[id] = false // This also ends a circle.
	listing, ok := cache.Listing(id)
	if !ok || f.standing(cache, listing, spaceID) != fresh {
		return false
	}
	for _, index := range n.sieve.Keep(listing, f.reading.usable) {
		if faceOf(listing.Flags(index)) != FaceChildren {
			return false
		}
		if row, intact := listing.Row(index); !intact || !f.isBarren(cache, row.ID, spaceID) {
			return false
		}
	}
	n.barren[id] = true
	return true
}
