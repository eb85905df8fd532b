package draft

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// Set is the drafts of one source. Its readers see what was there at the last
// Refresh or Update. It is safe for concurrent use.
type Set struct {
	// writing orders this process's calls on the storage.
	writing sync.Mutex
	storage storage
	// freed holds the blobs that this process's updates have stopped using.
	freed     []Blob
	unsettled bool

	mu         sync.RWMutex
	drafts     map[string]Draft
	placed     map[string]map[string]string // parent, name, id
	uses       map[Blob]int
	generation uint64
}

// transaction is one line of the log.
type transaction struct {
	Put  []Draft  `json:"put,omitempty"`
	Drop []string `json:"drop,omitempty"`
}

// storage keeps transactions and blobs. Only readBlob is called concurrently.
type storage interface {
	lock() (unlock func(), err error)
	// news returns the transactions not yet seen; fromStart says that they replace all before.
	news() (log []transaction, fromStart bool, err error)
	append(transaction) error
	// settle makes every change durable, then frees the blobs and shortens the log.
	settle(unused []Blob, live *Set) error
	writeBlob(Blob, []byte) error
	readBlob(Blob) ([]byte, error)
}

func newSet(storage storage) *Set {
	s := &Set{storage: storage}
	s.reset()
	return s
}

func (s *Set) reset() {
	s.drafts, s.placed = map[string]Draft{}, map[string]map[string]string{}
	s.uses = map[Blob]int{}
	s.generation++
}

func (s *Set) apply(t transaction) (freed []Blob) {
	s.generation++
	for _, id := range t.Drop {
		freed = s.remove(id, freed)
	}
	for _, d := range t.Put {
		freed = s.remove(d.ID, freed)
		s.drafts[d.ID] = d
		s.uses[d.Base]++
		s.uses[d.Content]++
		if d.Placed() {
			if s.placed[d.Place.Parent] == nil {
				s.placed[d.Place.Parent] = map[string]string{}
			}
			s.placed[d.Place.Parent][d.Place.Name] = d.ID
		}
	}
	return freed
}

func (s *Set) remove(id string, freed []Blob) []Blob {
	d, ok := s.drafts[id]
	if !ok {
		return freed
	}
	delete(s.drafts, id)
	if names := s.placed[d.Place.Parent]; names[d.Place.Name] == id {
		delete(names, d.Place.Name)
	}
	for _, blob := range []Blob{d.Base, d.Content} {
		if s.uses[blob]--; s.uses[blob] == 0 && blob != "" {
			delete(s.uses, blob)
			freed = append(freed, blob)
		}
	}
	return freed
}

// Refresh picks up what other processes have changed.
func (s *Set) Refresh() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.refresh()
}

func (s *Set) refresh() error {
	log, fromStart, err := s.storage.news()
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if fromStart {
		s.reset()
	}
	for _, t := range log {
		s.apply(t)
	}
	return nil
}

// Tx collects the changes of one Update. The Set does not show them until it ends.
type Tx struct {
	set *Set
	transaction
}

// Put adds or replaces a draft. One that no longer differs from the source is dropped.
func (tx *Tx) Put(d Draft) {
	if !d.Changes() && d.Mode == nil && d.Modified.IsZero() {
		tx.Drop(d.ID)
		return
	}
	tx.transaction.Put = append(tx.transaction.Put, d)
}

// PutBy is Put for a change that author has made.
func (tx *Tx) PutBy(author Author, d Draft) {
	if was, _ := tx.set.Get(d.ID); !was.Changes() {
		d.Authors = ""
	}
	d.Authors = d.Authors.With(Authors(author))
	tx.Put(d)
}

// Drop discards a draft.
func (tx *Tx) Drop(id string) {
	if _, ok := tx.set.Get(id); ok {
		tx.transaction.Drop = append(tx.transaction.Drop, id)
	}
}

// Save stores data, for a draft of this transaction to name.
func (tx *Tx) Save(data []byte) (Blob, error) {
	blob := BlobOf(data)
	if tx.set.used(blob) {
		return blob, nil
	}
	tx.set.freed = append(tx.set.freed, blob) // In case nothing comes to use it.
	return blob, tx.set.storage.writeBlob(blob, data)
}

func (s *Set) used(blob Blob) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.uses[blob] > 0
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

// maxUnused bounds the outdated copies that a file appended to in a loop leaves behind.
const maxUnused = 64

// Update makes all the changes that edit asks for, or none. No other process
// changes the set meanwhile. edit must not call Refresh, Update or Flush.
func (s *Set) Update(edit func(*Tx) error) error {
	return s.locked(func() error {
		tx := &Tx{set: s}
		s.unsettled = true
		if err := edit(tx); err != nil || len(tx.transaction.Put)+len(tx.transaction.Drop) == 0 {
			return err
		}
		if err := s.storage.append(tx.transaction); err != nil {
			return err
		}
		s.mu.Lock()
		s.freed = append(s.freed, s.apply(tx.transaction)...)
		s.mu.Unlock()
		if s.freed = slices.DeleteFunc(s.freed, s.used); len(s.freed) > maxUnused {
			return s.settle()
		}
		return nil
	})
}

// Flush makes this process's updates durable and removes what they outdated.
func (s *Set) Flush() error {
	s.writing.Lock()
	idle := !s.unsettled
	s.writing.Unlock()
	if idle {
		return nil
	}
	return s.locked(s.settle)
}

func (s *Set) settle() error {
	unused := slices.DeleteFunc(s.freed, s.used)
	s.freed, s.unsettled = nil, false
	return s.storage.settle(unused, s)
}

// Read returns a blob's bytes, which must not be changed.
func (s *Set) Read(blob Blob) ([]byte, error) { return s.storage.readBlob(blob) }

// Get returns the draft with an id.
func (s *Set) Get(id string) (Draft, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	d, ok := s.drafts[id]
	return d, ok
}

// At returns the new or moved file at a place.
func (s *Set) At(place Place) (Draft, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	d, ok := s.drafts[s.placed[place.Parent][place.Name]]
	return d, ok
}

// Under returns the new and moved files of a directory, in no order.
func (s *Set) Under(parent string) []Draft {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var drafts []Draft
	for _, id := range s.placed[parent] {
		drafts = append(drafts, s.drafts[id])
	}
	return drafts
}

// All returns every draft, sorted by id.
func (s *Set) All() []Draft {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.drafts), func(a, b Draft) int { return cmp.Compare(a.ID, b.ID) })
}

// State returns how many drafts there are, and a number that differs after any change.
func (s *Set) State() (count int, generation uint64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.drafts), s.generation
}
