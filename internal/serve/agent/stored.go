package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"
	"time"
	"unicode"

	"lx/internal/base/state"
	"lx/shell"
)

const (
	maxStoredName = 64
	// quietWait is how long a call waits for its turn before it says so.
	quietWait = 2 * time.Second
)

// Stored is a session that lasts between one-shot calls. One process holds it at a time.
type Stored struct {
	store  state.Store
	unlock func()
	saved  []byte
}

// OpenStored waits for the turn of a session among those in a store, for at most patience unless that is 0.
// A long wait is remarked on in notes.
func OpenStored(ctx context.Context, in state.Store, name string, patience time.Duration, notes io.Writer) (*Stored, error) {
	if err := CheckName(name); err != nil {
		return nil, fmt.Errorf("--session %w", err)
	}
	in, err := in.OrHome()
	if err != nil {
		return nil, err
	}
	s := &Stored{store: in.Sub("sessions").Sub(name)}
	if s.unlock, err = AwaitTurn(ctx, s.store, patience, notes); err != nil {
		return nil, err
	}
	s.store.Tidy(time.Now()) // A call may have been killed while it saved.
	return s, nil
}

// AwaitTurn locks the store of a named session.
func AwaitTurn(ctx context.Context, session state.Store, patience time.Duration, notes io.Writer) (unlock func(), err error) {
	name := path.Base(session.Name())
	if patience > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, patience)
		defer stop()
	}
	defer time.AfterFunc(quietWait, func() { fmt.Fprintf(notes, "lx: note: waiting for another call in the session %s\n", name) }).Stop()
	unlock, err = session.Lock(ctx, "lock")
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another call has held the session %s for %v (--timeout)", name, patience)
	}
	return unlock, err
}

// Restore gives a new shell what the last call left. If part of that no longer
// applies, such as a directory that has gone, note says so.
func (s *Stored) Restore(ctx context.Context, sh *shell.Shell) (note string, err error) {
	if s.saved, err = s.store.Read("state"); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	saved, err := decodeSnapshot(s.saved)
	if err != nil {
		return "", fmt.Errorf("%s/state %w; remove it to start the session afresh", s.store.Name(), err)
	}
	return saved.restore(ctx, sh)
}

// Save replaces what is stored, whole or not at all.
func (s *Stored) Save(ctx context.Context, sh *shell.Shell) error {
	taken, err := takeSnapshot(context.WithoutCancel(ctx), sh, math.MaxInt64)
	if err == nil {
		if data := taken.encode(); !bytes.Equal(data, s.saved) {
			err = s.store.Write("state", data)
		}
	}
	if err != nil {
		return fmt.Errorf("the session was not saved: %w", err)
	}
	return nil
}

// Close lets the next call in.
func (s *Stored) Close() { s.unlock() }

// CheckName says what is wrong with the name of a session that is to be stored.
func CheckName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if name == "" || len(name) > maxStoredName || name[0] == '.' || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%q: use up to %d bytes of letters, digits, '.', '_' and '-', not starting with '.'", name, maxStoredName)
	}
	return nil
}
