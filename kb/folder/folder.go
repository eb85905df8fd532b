// Package folder shows a folder of the host, with the same index that a cached
// knowledge base has. The files are read where they are. Only [FS.History] keeps copies.
//
// Anyone may change a file at any time, so the index is never trusted as it
// is. Each search first compares the size, times and inode of every indexed
// file below its root with those that were indexed, and reads the ones that
// differ. [FS.Sync] brings the index up to date, and so does a process that
// outlasts its search.
package folder

import (
	"cmp"
	"context"
	"io/fs"
	"sync"
	"time"

	"lx/internal/search/rank"
	"lx/kb"
	"lx/kb/internal/store"
	"lx/vfs"
)

// Options says where the index is kept and what it covers.
type Options struct {
	// CacheDir names a directory for this folder alone.
	CacheDir func() (string, error)
	// Copies names the file in which [FS.History] keeps the texts that it has seen.
	Copies func() (string, error)
	// CacheLimit bounds the index on disk; 0 means kb.DefaultCacheLimit.
	CacheLimit int64
	// Searched returns a walk through the files that are worth indexing.
	Searched func(*vfs.View) vfs.Walk
	Site     Site
	// Meaning may be nil.
	Meaning rank.Meaning
}

// FS is a folder as a read-only afero.Fs.
type FS struct {
	*vfs.Host
	*index
	// narrowing, unless nil, thins the listings for a search.
	narrowing *narrowing
}

// index is what an FS shares with those that are narrowed from it.
type index struct {
	host    *vfs.Host
	path    string
	options Options

	// lifetime ends with Close, and with it any sync in the background.
	lifetime context.Context
	cancel   context.CancelFunc
	// syncing is held by that sync.
	syncing sync.Mutex

	mu     sync.Mutex
	opened *store.Store
	timer  *time.Timer
	// pause is how long after a search the next sync starts.
	pause time.Duration
}

// Open opens the folder at an absolute path.
func Open(path string, options Options) (*FS, error) {
	host, err := vfs.OpenHost(path)
	if err != nil {
		return nil, err
	}
	options.CacheLimit = cmp.Or(options.CacheLimit, kb.DefaultCacheLimit)
	x := &index{host: host, path: path, options: options, pause: shortestPause}
	x.lifetime, x.cancel = context.WithCancel(context.Background())
	return &FS{Host: host, index: x}, nil
}

// Close releases the folder and its index.
func (f *FS) Close() error {
	f.cancel()
	f.syncing.Lock()
	defer f.syncing.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.opened != nil {
		_ = f.opened.Close() // It has only been read.
	}
	return f.Host.Close()
}

// openStore opens the store anew. Where there is no cache directory, it is an empty one.
func (x *index) openStore() (*store.Store, error) {
	dir, err := x.options.CacheDir()
	if err != nil {
		dir = ""
	}
	cache := store.Open(dir, x.options.CacheLimit)
	cache.ForFolder = true
	return cache, err
}

// cache returns the store that searches read, as it is now.
func (x *index) cache() *store.Store {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.opened == nil {
		x.opened, _ = x.openStore() // A search needs no index.
	} else {
		x.opened.Refresh()
	}
	return x.opened
}

// Meaning implements rank.Meaningful.
func (f *FS) Meaning() rank.Meaning { return f.options.Meaning }

// ReadDir lists a directory, sorted by name.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	if name = vfs.Clean(name); f.narrowing != nil && vfs.Within(name, f.narrowing.dir) {
		return f.narrowedListing(name)
	}
	return f.Host.ReadDir(name)
}
