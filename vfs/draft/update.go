package draft

import (
	"cmp"
	"errors"
	"slices"
	"syscall"

	"lx/internal/base/state"
)

// transaction is one line of the log.
type transaction struct {
	Table *tableInfo `json:"table,omitempty"`
	Put   []Draft    `json:"put,omitempty"`
	Drop  []string   `json:"drop,omitempty"`
}

// Tx collects the changes of one Update. The Set does not show them until it ends.
type Tx struct {
	set *Set
	transaction
	// written holds the files that the transaction has made.
	written []string
	// limited says that the Set's Limit applies.
	limited bool
	after   []func()
}

// ErrOverLimit refuses a change that would take the drafts past their limit.
var ErrOverLimit = errors.New("the drafts have reached their size limit (--draft-limit); push or discard some")

// Put adds or replaces a draft. One that no longer differs from the source is dropped.
func (tx *Tx) Put(d Draft) {
	if !d.Changes() {
		d.Authors, d.Doubt = "", Doubt{}
	}
	if !d.Changes() && d.Mode == nil && d.Modified.IsZero() {
		tx.Drop(d.ID)
		return
	}
	tx.transaction.Put = append(tx.transaction.Put, d)
}

// PutBy is Put for a change that author has made.
func (tx *Tx) PutBy(author Author, d Draft) {
	if was, _ := tx.set.Get(d.ID); was.Changes() {
		d.Authors = d.Authors.With(cmp.Or(was.Authors, Authors(Unnamed)))
	}
	d.Authors = d.Authors.With(Authors(author))
	tx.limited = true
	tx.Put(d)
}

// Drop discards a draft.
func (tx *Tx) Drop(id string) {
	if _, ok := tx.set.Get(id); ok {
		tx.transaction.Drop = append(tx.transaction.Drop, id)
	}
}

// OnSuccess has do run once the transaction has been made, while other writers are still kept out.
func (tx *Tx) OnSuccess(do func()) { tx.after = append(tx.after, do) }

// A long script tidies up whenever it has outdated this many files, or written this many bytes.
const (
	maxReleased       = 64
	maxUnsettledBytes = 64 << 20
)

// Update makes all the changes that edit asks for, or none. No other process
// changes the set meanwhile. edit must not call Refresh, Update or Flush.
func (s *Set) Update(edit func(*Tx) error) error {
	return s.locked(func() error {
		tx := &Tx{set: s}
		err := edit(tx)
		if err == nil {
			err = s.commit(tx)
		}
		if errors.Is(err, state.ErrUnavailable) {
			return err // The transaction may have been stored, so its files must stay.
		} else if err != nil {
			// A file that was released and is now written again must last until that release is durable.
			s.removeUnused(slices.DeleteFunc(tx.written, func(file string) bool { return slices.Contains(s.released, file) }))
			return err
		}
		for _, do := range tx.after {
			do()
		}
		s.released = slices.DeleteFunc(append(s.released, tx.written...), s.used)
		if len(s.released) > maxReleased || s.unsettledBytes > maxUnsettledBytes || s.storage.isLong(false) {
			return s.settle(false)
		}
		return nil
	})
}

func (s *Set) commit(tx *Tx) error {
	t := tx.transaction
	if len(t.Put)+len(t.Drop) == 0 {
		s.unsettled = s.unsettled || len(tx.written) > 0
		return s.Err()
	}
	if tx.limited && s.Limit > 0 {
		if after := s.index.totalsAfter(t).Bytes; after > s.Limit && after > s.index.totals.Bytes {
			return ErrOverLimit
		}
	}
	if err := s.Err(); err != nil {
		return err
	}
	err := s.storage.append(t, s.index)
	if isFull(err) && len(t.Put) == 0 {
		// The only room to be had is that of the very drafts that are to go.
		s.storage.removeBlobs(s.index.filesOnlyOf(t.Drop))
		err = s.storage.append(t, s.index)
	}
	if err != nil {
		return err
	}
	defer s.report(t)()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.released = append(s.released, s.index.apply(t)...)
	s.generation++
	s.unsettled = true
	return nil
}

// report is called before a transaction is applied, and its result after.
func (s *Set) report(t transaction) (done func()) {
	if s.OnChange == nil {
		return func() {}
	}
	get := func(id string) Draft {
		d, _ := s.Get(id)
		d.ID = id
		return d
	}
	before := map[string]Draft{}
	for _, d := range t.Put {
		before[d.ID] = get(d.ID)
	}
	for _, id := range t.Drop {
		before[id] = get(id)
	}
	return func() {
		for id, was := range before {
			s.OnChange(was, get(id))
		}
	}
}

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }
