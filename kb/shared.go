package kb

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"lx/kb/internal/store"
	"lx/vfs"
)

// Shared is the spaces whose texts many users' caches keep once. Whoever sets it
// declares that all who can list an entry there may read it, and read the same.
type Shared struct {
	// Spaces has their ids.
	Spaces []string
	// Dir is for one source and one set of spaces. It must be on the disk of the users' caches.
	Dir string
}

// borrowAfter is the least time from reading a text of the shared cache to indexing it.
const borrowAfter = 250 * time.Millisecond

// commons is a process's use of the shared cache, which it opens only when its own lacks a text.
type commons struct {
	mu     sync.Mutex
	opened *store.Store
	// due says that a borrow is on its way, and pause is how long the next waits.
	due   bool
	pause time.Duration
	// borrowing is held while one runs.
	borrowing sync.Mutex
}

func (s *source) isShared(spaceID string) bool {
	return slices.Contains(s.options.Shared.Spaces, spaceID)
}

func (s *source) sharedStore() *store.Store {
	s.commons.mu.Lock()
	defer s.commons.mu.Unlock()
	if s.commons.opened == nil {
		s.commons.opened = store.OpenLending(s.options.Shared.Dir, s.options.CacheLimit)
	}
	return s.commons.opened
}

// lender returns nil if no space is shared.
func (s *source) lender() *store.Lender {
	if len(s.options.Shared.Spaces) == 0 {
		return nil
	}
	return &store.Lender{
		Lends: func(row store.Row) bool { return s.isShared(entryOf(row, "").SpaceID) },
		Open: func() *store.Store {
			shared := s.sharedStore()
			shared.Refresh()
			return shared
		},
	}
}

func (s *source) closeShared() error {
	s.commons.mu.Lock()
	defer s.commons.mu.Unlock()
	if s.commons.opened == nil {
		return nil
	}
	return s.commons.opened.Close()
}

// text returns the newest copy of a file that is kept, and the version that is wanted.
func (f *file) text() (text store.Text, wanted time.Time, ok bool) {
	fsys, row := f.dir.fs, f.row()
	text, wanted, ok = f.dir.cache.Text(row.ID, row.Version)
	if ok && fsys.current(text.Stamp, wanted) || !fsys.isShared(f.dir.entry.SpaceID) {
		return text, wanted, ok
	}
	shared := fsys.sharedStore()
	fsys.snapshot.refreshShared.Do(shared.Refresh)
	lent, _, isLent := shared.Text(row.ID, row.Version)
	if !isLent || ok && text.Fetched.After(lent.Fetched) {
		return text, wanted, ok
	}
	fsys.borrowSoon()
	return lent, wanted, true
}

// keep caches a file's content.
func (f *file) keep(stamp store.Stamp, data []byte) {
	if fsys := f.dir.fs; fsys.isShared(f.dir.entry.SpaceID) {
		fsys.sharedStore().Lend(f.name, f.ID(), stamp, data)
		if _, held := f.dir.cache.LastCopy(f.ID()); held {
			f.dir.cache.Supersede(f.ID(), stamp.Fetched, data) // It may be of the same version, and would be read first.
		}
	} else {
		f.dir.cache.PutText(f.ID(), stamp, data)
	}
}

// dropText forgets a text, for the other users too.
func (s *source) dropText(cache *store.Store, id string) {
	if cache.DropText(id); len(s.options.Shared.Spaces) > 0 {
		s.sharedStore().DropText(id)
	}
}

// setAside is dropText for a text that this user has just changed. It stays theirs, to compare with.
func (s *source) setAside(cache *store.Store, id string) {
	if len(s.options.Shared.Spaces) > 0 {
		lent, _, isLent := s.sharedStore().Text(id, time.Time{})
		if _, _, isListed := cache.Parent(id); isLent && isListed {
			if data, intact := lent.Bytes(); intact {
				cache.PutText(id, lent.Stamp, data)
			}
		}
		s.sharedStore().DropText(id)
	}
	cache.SetAside(id)
}

func (s *source) borrowSoon() {
	s.commons.mu.Lock()
	defer s.commons.mu.Unlock()
	if s.commons.due {
		return
	}
	s.commons.due = true
	time.AfterFunc(max(borrowAfter, s.commons.pause), func() {
		start := time.Now()
		s.borrow()
		s.commons.mu.Lock()
		defer s.commons.mu.Unlock()
		// While the shared cache is being filled, this must not keep a core busy.
		s.commons.due, s.commons.pause = false, 5*time.Since(start)
	})
}

func (s *source) borrow() {
	s.commons.borrowing.Lock()
	defer s.commons.borrowing.Unlock()
	if cache := s.opened.Load(); cache != nil {
		cache.Borrow()
	}
}

// listShared readies a search below dir, where shared spaces have listings that this user has never fetched.
// With those and the shared index, it need not read every text.
func (f *FS) listShared(dir string) {
	spaces, err := f.spacesAt(dir)
	if err != nil {
		return // The search meets the same error.
	}
	table := vfs.NewTable()
	_ = table.Mount("/", f) // An empty table takes it.
	listed := false
	for _, space := range spaces {
		found, err := f.find(space.dir)
		if err != nil || !found.IsDir() || !f.isShared(space.id) {
			continue
		}
		if _, known := found.dir.cache.Listing(found.ID()); !known {
			listed = true
			for entry := range (vfs.Walk{}).From(table.View(f.ctx, "/"), space.dir) {
				if errors.Is(entry.Err, ErrUnavailable) {
					return
				}
			}
		}
	}
	if listed {
		f.borrow()
		f.generation.Add(1)
	}
}

// SharedTexts is the shared cache, as the server that keeps its vectors reads it.
type SharedTexts struct{ store *store.Store }

// OpenSharedTexts opens the cache in the Dir of a [Shared].
func OpenSharedTexts(dir string, limit int64) SharedTexts {
	return SharedTexts{store.OpenLending(dir, cmp.Or(limit, DefaultCacheLimit))}
}

// Revision differs once a text has come or gone.
func (t SharedTexts) Revision() string { return fmt.Sprint(t.store.Revision()) }

// All yields each text with its file's name.
func (t SharedTexts) All() iter.Seq2[string, []byte] { return t.store.Lent() }

// Close releases the texts.
func (t SharedTexts) Close() error { return t.store.Close() }
