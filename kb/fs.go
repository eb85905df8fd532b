package kb

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/afero"

	"lx/internal/base/state"
	"lx/internal/search/rank"
	"lx/kb/internal/store"
	"lx/vfs"
)

// The defaults of the lx command.
const (
	DefaultMaxAge     = 30 * time.Second
	DefaultCacheLimit = 2 << 30
)

// Options says what an FS shows and how it caches.
type Options struct {
	// Spaces picks spaces by id, web address or name. One is shown at the root,
	// and several as a directory each. With none, every space is a directory.
	Spaces []string
	// MaxAge is how long what was read is used with no remote call. With 0, each
	// run reads all that it touches from the source.
	MaxAge time.Duration
	// Offline serves the cache as it is, and never calls the source.
	Offline bool
	// InProcess says that the source is as quick to read as a cache.
	InProcess bool
	// CacheDir names a directory that only this user and source share. It is
	// called at the first read. Without it the cache is in memory.
	CacheDir func(ctx context.Context) (string, error)
	// CacheLimit bounds the cache on disk; 0 means DefaultCacheLimit.
	CacheLimit int64
	// Shared, unless zero, keeps some spaces' texts once for many users.
	Shared Shared
	// Replicas, unless nil, gives a store through which this user's caches on several machines tell each other what to forget.
	Replicas func() (state.Store, error)
	// Meaning, unless nil, lets search rank by meaning too.
	Meaning rank.Meaning
	// Now is the clock; nil means time.Now.
	Now func() time.Time
}

// FS is a knowledge base as a read-only afero.Fs. Lay a vfs.Overlay over it to edit.
type FS struct {
	vfs.Unwritable
	*source
	ctx context.Context
	// snapshot is nil until the FS is bound to a command.
	snapshot *snapshot
	// narrowing, unless nil, thins the listings for a search.
	narrowing *narrowing
}

// source is what every binding of an FS shares.
type source struct {
	backend Backend
	options Options
	flights flights
	opened  atomic.Pointer[store.Store]
	commons commons
	// restored is what the cache had of a Stateful's state.
	restored string
	// generation rises when this process learns that the source has changed.
	generation atomic.Uint64
}

// snapshot is one command's view of the source. Freshness is judged once, as
// of its start, so that a long walk does not refetch what it has just read.
type snapshot struct {
	// owner is the command's first binding, whose context outlasts the others.
	owner *FS
	now   time.Time
	// freshSince is the earliest check that still counts as fresh.
	freshSince time.Time
	// oldestCopy is the earliest fetch of a settled copy that is still used, and usable the same for the index.
	oldestCopy             time.Time
	usable                 store.Period
	refresh, refreshShared sync.Once

	mu         sync.RWMutex
	generation uint64
	dirs       map[string]*directory
	failures   map[string]error
}

// New shows backend as files. It makes no call until one is read.
func New(backend Backend, options Options) *FS {
	options.CacheLimit = cmp.Or(options.CacheLimit, DefaultCacheLimit)
	if options.Now == nil {
		options.Now = time.Now
	}
	return &FS{source: &source{backend: backend, options: options}, ctx: context.Background()}
}

// Close compacts the cache. Bytes that were read from it must no longer be in use.
func (f *FS) Close() (err error) {
	f.commons.borrowing.Lock()
	defer f.commons.borrowing.Unlock()
	if cache := f.opened.Swap(nil); cache != nil {
		f.saveState(cache)
		err = cache.Close()
	}
	return errors.Join(err, f.closeShared())
}

// Name names the kind of file system.
func (f *FS) Name() string { return "knowledge base" }

// Backend returns the source.
func (f *FS) Backend() Backend { return f.backend }

// Bind returns the FS for one command, whose remote calls end with ctx.
func (f *FS) Bind(ctx context.Context) afero.Fs { return f.WithContext(ctx) }

// WithContext is Bind with a precise type.
func (f *FS) WithContext(ctx context.Context) *FS {
	bound := *f
	bound.ctx = ctx
	if bound.snapshot == nil {
		bound.snapshot = f.newSnapshot(ctx)
		bound.snapshot.owner = &bound
	}
	return &bound
}

// bound treats a call on an unbound FS as a command of its own.
func (f *FS) bound() *FS {
	if f.snapshot != nil {
		return f
	}
	return f.WithContext(f.ctx)
}

// cache opens the store at its first use.
func (f *FS) cache() (*store.Store, error) {
	if cache := f.opened.Load(); cache != nil {
		f.snapshot.refresh.Do(func() {
			cache.Refresh()
			f.followReplicas(cache)
		})
		return cache, nil
	}
	return once(f.ctx, &f.flights, "cache", func() (cache *store.Store, err error) {
		cache = f.opened.Load()
		if cache != nil {
			return cache, nil
		}
		dir := ""
		if f.options.CacheDir != nil {
			if dir, err = f.options.CacheDir(f.ctx); err != nil {
				return nil, err
			}
		}
		cache = store.Open(dir, f.options.CacheLimit)
		cache.Lender = f.lender()
		f.restoreState(cache)
		f.followReplicas(cache)
		f.snapshot.refresh.Do(func() {})
		f.opened.Store(cache)
		return cache, nil
	})
}

// Stat describes a file. It fetches no page: see vfs.Size.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	found, err := f.bound().find(name)
	if err != nil {
		return nil, vfs.Fail("stat", name, err)
	}
	return namedFile{found}, nil
}

// Entry returns the entry that a file shows, and which of the entry's files it is.
// The directory of all spaces shows the zero Entry.
func (f *FS) Entry(name string) (Entry, FileType, error) {
	found, err := f.bound().find(name)
	if err != nil {
		return Entry{}, 0, vfs.Fail("stat", name, err)
	}
	entry := found.entry()
	if editor, ok := found.dir.cache.LaterEditor(found.ID(), entry.EditedAt); ok {
		entry.Editor = editor
	}
	entry.EditedAt = found.version()
	return entry, found.fileType(), nil
}

// ReadDir lists a directory, sorted by name.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.bound().list(vfs.Clean(name))
	return entries, vfs.Fail("readdir", name, err)
}

// Open opens a file or a directory. A page is fetched now, so that reading it cannot fail.
func (f *FS) Open(name string) (afero.File, error) {
	f = f.bound()
	found, err := f.find(name)
	if err != nil {
		return nil, vfs.Fail("open", name, err)
	}
	if found.IsDir() {
		return vfs.OpenDir(f, name, found), nil
	}
	data, err := f.contentByName(found)
	if err == errTooLarge { //nolint:errorlint // It is never wrapped.
		body, err := f.download(found)
		if err != nil {
			return nil, vfs.Fail("open", name, err)
		}
		return vfs.OpenStream(name, found, body, nil, body), nil
	} else if err != nil {
		return nil, vfs.Fail("open", name, err)
	}
	return vfs.OpenBytes(name, found, data), nil
}

// OpenFile opens a file for reading.
func (f *FS) OpenFile(name string, flag int, _ fs.FileMode) (afero.File, error) {
	return vfs.OpenReadOnly(f, name, flag)
}

func (f *FS) findFile(name string) (*file, error) {
	found, err := f.find(name)
	if err == nil && found.IsDir() {
		err = syscall.EISDIR
	}
	return found, err
}

// ReadShared returns a text with no copy, and fetches it first if need be.
func (f *FS) ReadShared(name string) ([]byte, bool) {
	f = f.bound()
	found, err := f.findFile(name)
	if err != nil {
		return nil, false
	}
	data, err := f.contentByName(found)
	return data, err == nil
}

// LastRead returns the cached copy of a text, however old.
func (f *FS) LastRead(name string) ([]byte, bool) {
	found, err := f.bound().findFile(name)
	if err != nil {
		return nil, false
	}
	text, _, ok := found.text()
	data, intact := text.Bytes()
	return data, ok && intact
}

// Cold reports whether reading a file, or listing a directory, would call the source.
func (f *FS) Cold(name string) bool {
	f, name = f.bound(), vfs.Clean(name)
	if _, entered := f.knownDir(name); entered || f.options.Offline {
		return false
	}
	found, err := f.find(name)
	if err != nil {
		return false
	}
	if !found.IsDir() {
		_, current := found.copy()
		return !current || found.dueForCheck()
	}
	// A walk asks this of each directory that it is about to list, so the work is kept.
	dir, err := f.place(found)
	if err != nil {
		return false
	}
	listing, freshness := f.cachedListing(dir.cache, dir.entry)
	dir.listing = listing
	if freshness == fresh {
		f.keepDir(name, dir)
	}
	return freshness != fresh
}
