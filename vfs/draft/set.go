package draft

import (
	"context"
	"slices"
	"sync"
)

// Set is the drafts of one source. Its readers see what was there at the last
// Refresh or Update. It is safe for concurrent use.
type Set struct {
	// Limit, unless 0, bounds the Bytes of the totals for changes made with PutBy.
	Limit int64
	// OnChange, unless nil, is told of each draft that an Update of this Set changes, but not of what other
	// writers do. A draft that is not there is zero but for its ID. Set it before the first Update.
	OnChange func(was, now Draft)

	// writing orders this process's calls on the storage.
	writing sync.Mutex
	storage storage
	// released holds the files that this process's updates may have stopped using.
	released       []string
	unsettled      bool
	unsettledBytes int

	turns turns

	mu         sync.RWMutex
	index      *index
	generation uint64
}

// storage keeps transactions and the files of blobs. Only isRemote, readBlob and lockTurn are called concurrently.
type storage interface {
	// isRemote reports whether each read takes a round trip.
	isRemote() bool
	lock() (unlock func(), err error)
	// lockTurn is the part of TakeTurn that keeps other processes out.
	lockTurn(ctx context.Context, turn int) (unlock func())
	// news returns the transactions not yet seen. Unless start is nil, they follow that and not the last news.
	news() (start *index, log []transaction, err error)
	append(t transaction, live *index) error
	// sync makes every change durable, but for some files that are about to go.
	sync(except []string) error
	// isLong reports whether the log should be shortened. That comes sooner for a process that is at rest.
	isLong(atRest bool) bool
	// shorten replaces the log with a shorter one, which the next news starts from.
	shorten(live *index) error
	writeBlob(file string, data []byte) error
	// extendBlob adds data to a file, unless that has another size than the given one.
	extendBlob(file string, size int64, data []byte) (bool, error)
	readBlob(file string) ([]byte, error)
	removeBlobs(files []string)
	// clearBlobs also removes whatever a killed process has left.
	clearBlobs()
}

func newSet(storage storage) *Set {
	return &Set{storage: storage, index: newIndex(nil, Totals{}), generation: 1}
}

// Refresh picks up what other processes have changed.
func (s *Set) Refresh() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.refresh()
}

func (s *Set) refresh() error {
	start, log, err := s.storage.news()
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if start != nil {
		s.index = start
		s.generation++
	}
	for _, t := range log {
		s.index.apply(t)
		s.generation++
	}
	return s.index.table.err()
}

// Err reports damage that a lookup has met, and that may have hidden a draft from it.
func (s *Set) Err() error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.table.err()
}

func (s *Set) used(file string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.usesOf(file) > 0
}

// removeUnused removes those of the files that no draft needs.
func (s *Set) removeUnused(files []string) {
	files = slices.DeleteFunc(files, s.used)
	if s.Err() == nil {
		s.storage.removeBlobs(files)
	}
}

// locked runs do with other writers kept out and the set up to date.
func (s *Set) locked(do func() error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	unlock, err := s.storage.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.refresh(); err != nil {
		return err
	}
	return do()
}

// Flush makes this process's updates durable and removes what they outdated.
func (s *Set) Flush() error {
	s.writing.Lock()
	unsettled, neglected := s.unsettled, s.storage.isLong(false)
	s.writing.Unlock()
	if !unsettled && !neglected {
		return nil
	}
	err := s.locked(func() error { return s.settle(true) })
	if !unsettled {
		return nil // A reader only tidies up after a writer that was killed.
	}
	return err
}

func (s *Set) settle(atRest bool) error {
	unused := slices.DeleteFunc(s.released, s.used)
	s.released, s.unsettledBytes = nil, 0
	if err := s.storage.sync(unused); err != nil {
		return err
	}
	s.unsettled = !atRest
	s.removeUnused(unused)
	if s.index.totals.Drafts == 0 {
		s.storage.clearBlobs()
	}
	if s.storage.isLong(atRest) {
		_ = s.storage.shorten(s.index) // On a full disk the long log serves.
		return s.reload()
	}
	return nil
}

// reload reads a log that this process has just shortened. The drafts are the same, and so is their generation.
func (s *Set) reload() error {
	_, generation := s.State()
	err := s.refresh()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.generation = generation
	return err
}

// Get returns the draft with an id.
func (s *Set) Get(id string) (Draft, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.get(id)
}

// At returns the new or moved file at a place.
func (s *Set) At(place Place) (Draft, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if id := s.index.idAt(place); id != "" {
		return s.index.get(id)
	}
	return Draft{}, false
}

// Under returns the new and moved files of a directory, in no order.
func (s *Set) Under(parent string) []Draft {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.under(parent)
}

// All returns every draft, sorted by id.
func (s *Set) All() []Draft {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.all()
}

// Touched returns the ids of at least those files and directories of the source that the drafts change or add to.
func (s *Set) Touched() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.touched()
}

// Totals counts the drafts without reading them.
func (s *Set) Totals() Totals {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.totals
}

// State returns how many drafts there are, and a number that differs after any change.
func (s *Set) State() (count int, generation uint64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index.totals.Drafts, s.generation
}
