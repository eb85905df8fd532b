package push

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/mdx"
	"lx/vfs"
	"lx/vfs/draft"
)

// # The journal, version 2
//
// The service has no transactions and no idempotency keys, so what is about to
// be sent is written down first. "journal/KEY" exists while one job is under
// way; KEY is a hash of the action and the file's id. Its first line is an
// [intent] as JSON, and each further line a [progress], of which the last whole
// one counts. The file is synced before any call that would make a duplicate if
// repeated. An empty file, which a power cut can leave otherwise, is no file.
// Of a move in a folder, the intent says only that it was begun; of a file put
// aside there, its Progress.Entry is the new path.
//
// Version 1 is still read. It lacks Progress.IDs, Trail and ByID.
const journalVersion = 2

// intent is what a job has set out to do.
type intent struct {
	Version int `json:"version"`
	// Base names the draft's base. With another, the intent is of an earlier draft.
	Base draft.Blob `json:"base,omitempty"`
	// Before is what the source had, for the history.
	Before []byte `json:"before,omitempty"`

	// A new entry is asked for at Place, which the source knows as Parent.
	// Known lists the entries that already had its name there.
	Place  draft.Place `json:"place,omitzero"`
	Parent string      `json:"parent,omitempty"`
	Known  []string    `json:"known,omitempty"`

	// Steps turn the page Start into the text Goal, which is the draft Content
	// merged with what others had changed. For an attachment, Goal is a hash.
	Content []byte     `json:"content,omitempty"`
	Goal    string     `json:"goal,omitempty"`
	Start   []mdx.Flat `json:"start,omitempty"`
	Steps   []step     `json:"steps,omitempty"`

	// Trail is what earlier intents of the job have written.
	Trail trail `json:"trail,omitzero"`
	// ByID says that the steps name blocks and come from no merge, so that changes
	// elsewhere do not concern them. In a journal, they take the trail's blocks back.
	ByID bool `json:"byId,omitempty"`

	// Progress is the state as the intent was written.
	Progress progress `json:"progress"`

	// readAt is when Start was read. halted says that the step after the confirmed ones has not been sent.
	readAt time.Time
	halted bool
}

// progress is how far a job has come.
type progress struct {
	// Entry is the id of the new entry, once known.
	Entry string `json:"entry,omitempty"`
	// Done counts the steps that the service has confirmed. The next may have taken effect.
	Done int `json:"done,omitempty"`
	// At is the last moment at which a write is known to have been under way.
	At time.Time `json:"at"`
	// IDs has the service's id for each temporary one of a block that it has created. Lines add to it.
	IDs map[string]string `json:"ids,omitempty"`
}

// journal is the file of one job. A nil journal keeps nothing.
type journal struct {
	name string
	// size is the length of the file's whole lines.
	size int64
}

func (r *Repo) journalOf(id string, action Action) *journal {
	return &journal{name: filepath.Join(r.Dir, "journal", home.Key(string(action), id))}
}

// Unfinished reports whether a push has written part of a change.
func (r *Repo) Unfinished(c Change) bool {
	action := Edit
	if c.IsNew() {
		action = Create
	} else if c.Deleted {
		action = Delete
	}
	found, _ := r.journalOf(c.ID, action).load(c.Base)
	return found != nil
}

// Restore discards changes, and with them what the journal has of their pushes.
func (r *Repo) Restore(changes []Change) error {
	err := r.Tree.Restore(changes)
	for _, c := range changes {
		for _, action := range []Action{Edit, Create, Move, Delete, Vacate} {
			if err == nil {
				err = r.journalOf(c.ID, action).drop()
			}
		}
	}
	return err
}

var errDamagedJournal = errors.New("the journal of its last push is damaged, or was written by a later lx; " +
	"copy your version aside, 'git restore' it, and compare the two")

// withoutPath says what failed and why, since a script must not learn where on the host things are.
func withoutPath(what string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s: %s", what, vfs.Reason(err))
}

const journalUnwritable = "the push's journal cannot be written"

// load returns nil if no job on a draft with this base is under way.
func (j *journal) load(base draft.Blob) (*intent, error) {
	data, err := os.ReadFile(j.name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, withoutPath("the push's journal cannot be read", err)
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	found := new(intent)
	err = json.Unmarshal(first, found)
	for line := range bytes.Lines(rest) {
		found.Progress = progress{IDs: found.Progress.IDs}
		err = errors.Join(err, json.Unmarshal(line, &found.Progress))
	}
	if err != nil || found.Version < 1 || found.Version > journalVersion || !found.isSound() {
		return nil, errDamagedJournal
	}
	if j.size = int64(len(data)); found.Base != base {
		return nil, nil
	}
	return found, nil
}

// isSound reports whether an intent that was read from a file can be worked with.
func (in *intent) isSound() bool {
	lacksBlock := func(b mdx.Flat) bool { return b.Block == nil }
	isBroken := func(s step) bool { return len(s.Blocks)+len(s.IDs) == 0 || slices.ContainsFunc(s.Blocks, lacksBlock) }
	return 0 <= in.Progress.Done && in.Progress.Done <= len(in.Steps) && !slices.ContainsFunc(in.Start, lacksBlock) && !slices.ContainsFunc(in.Steps, isBroken)
}

func jsonLine[T any](value T) ([]byte, error) {
	line, err := json.Marshal(value)
	return append(line, '\n'), err
}

// begin replaces the file.
func (j *journal) begin(what *intent, durable bool) error {
	if j == nil {
		return nil
	}
	what.Version = journalVersion
	err := atomicfile.Fill(j.name, func(file *os.File) (err error) {
		if err = what.encode(bufio.NewWriterSize(file, pieceSize)); err == nil {
			j.size, err = file.Seek(0, io.SeekCurrent)
		}
		if err == nil && durable {
			err = file.Sync()
		}
		return err
	})
	return withoutPath(journalUnwritable, err)
}

func (j *journal) advance(to progress, durable bool) error {
	if j == nil {
		return nil
	}
	line, err := jsonLine(to)
	if err == nil {
		err = atomicfile.AppendAt(j.name, j.size, line)
	}
	if j.size += int64(len(line)); err == nil && durable {
		err = atomicfile.Sync(j.name)
	}
	return withoutPath(journalUnwritable, err)
}

func (j *journal) drop() error { return withoutPath(journalUnwritable, removeIfThere(j.name)) }

func removeIfThere(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
