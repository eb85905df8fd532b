package push

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"time"

	"lx/internal/base/state"
	"lx/vfs/draft"
)

// # The discards, version 1
//
// "discards/NUMBER" is what one verb has thrown away. NUMBER is the time in
// nanoseconds, and four random digits. The first line is a [Record] as JSON,
// whose message is the verb, and each further line a [Discarded]. A line is
// durable, with its objects, before its change is discarded. A last line with
// no newline was cut short, and is ignored.
const discardsVersion = 1

// Retention is how long a discarded change can be brought back.
const Retention = 30 * 24 * time.Hour

// discardsRepo returns the repo whose state holds the discards.
func (r *Repo) discardsRepo() *Repo { return &Repo{State: cmp.Or(r.Lasting, r.State), Cap: r.Cap} }

func discardsFile(when time.Time) string {
	return fmt.Sprintf("discards/%019d%04d", when.UnixNano(), rand.IntN(10000))
}

// Discarded is a change as it was when it was thrown away.
type Discarded struct {
	Draft   draft.Draft `json:"draft"`
	Path    string      `json:"path"`
	OldPath string      `json:"oldPath,omitempty"`
	Guessed bool        `json:"guessed,omitempty"`
	// Twins are the drafts that only mirrored it.
	Twins []draft.Draft `json:"twins,omitempty"`
	// Objects has the object that holds each blob of the draft.
	Objects map[draft.Blob]draft.Blob `json:"objects,omitempty"`

	objects *objects
}

func (d Discarded) valid() bool { return path.IsAbs(d.Path) && d.Draft.ID != "" }

// Change is the change that was discarded.
func (d Discarded) Change() Change {
	return Change{Draft: d.Draft, Path: d.Path, OldPath: d.OldPath, Guessed: d.Guessed}
}

// Read returns the bytes of one of the draft's blobs, or [ErrNotKept].
func (d Discarded) Read(blob draft.Blob) ([]byte, error) {
	name, ok := d.Objects[blob]
	if !ok {
		return nil, ErrNotKept
	}
	return d.objects.get(name)
}

// Snapshot reads all that was kept of the change.
func (d Discarded) Snapshot() (s Snapshot, err error) {
	s = Snapshot{Change: d.Change(), Twins: d.Twins, Bytes: map[draft.Blob][]byte{}}
	if _, kept := d.Objects[d.Draft.Content]; !kept && d.Draft.Content != "" {
		return s, ErrNotKept
	}
	for blob := range d.Objects {
		if s.Bytes[blob], err = d.Read(blob); err != nil {
			return s, err
		}
	}
	return s, nil
}

// Discards lists the verbs that have thrown something away, newest first.
func (r *Repo) Discards() ([]Record, error) {
	records, err := r.discardsRepo().records("discards", discardsVersion)
	return slices.DeleteFunc(records, func(record Record) bool { return time.Since(record.Time) > Retention }), err
}

// Discarded reads what a verb threw away, sorted by path. With [ErrDamaged] come the changes that are sound.
func (r Record) Discarded() ([]Discarded, error) {
	lines, err := linesOf[Discarded](r)
	byID := map[string]Discarded{}
	for _, d := range slices.Backward(lines) { // If a pull changed a file twice, the first line is what it was.
		d.objects = r.objects
		byID[d.Draft.ID] = d
	}
	inOrder := func(a, b Discarded) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Draft.ID, b.Draft.ID))
	}
	return slices.SortedFunc(maps.Values(byID), inOrder), err
}

// expireOld waits until a day's worth is due, since Expire reads the whole history.
func (r *Repo) expireOld() error {
	names, _ := r.discardsRepo().recordFiles("discards")
	if len(names) == 0 {
		return nil
	}
	oldest, err := r.discardsRepo().readRecord(names[len(names)-1], discardsVersion)
	if err != nil || time.Since(oldest.Time) < Retention+24*time.Hour {
		return err
	}
	return r.Expire(time.Now().Add(-Retention))
}

// Expire deletes what was discarded before a time, with the objects that nothing else names.
func (r *Repo) Expire(before time.Time) error {
	r = r.discardsRepo()
	discards, err := r.records("discards", discardsVersion)
	if err != nil {
		return err
	}
	pushes, err := r.History()
	if err != nil {
		return err
	}
	needed := map[draft.Blob]bool{}
	for _, record := range pushes {
		items, err := record.Items() // What a damaged line names cannot be read anyway.
		if errors.Is(err, state.ErrUnavailable) {
			return err
		}
		for _, item := range items {
			needed[item.BeforeObject] = true
			needed[item.AfterObject] = true
		}
	}
	for _, record := range discards {
		if record.Time.Before(before) {
			err = errors.Join(err, r.State.Remove(record.file))
			continue
		}
		lines, err := linesOf[Discarded](record)
		if errors.Is(err, state.ErrUnavailable) {
			return err
		}
		for _, line := range lines {
			for _, name := range line.Objects {
				needed[name] = true
			}
		}
	}
	store := r.objects()
	r.State.Sub(objectsDir).Tidy(before)
	names, _ := r.State.Sub(objectsDir).List() // They can wait for the next time.
	for _, file := range names {
		if name := draft.Blob(file); !needed[name] {
			store.removeUnlessNamedAfter(name, before)
		}
	}
	return err
}
