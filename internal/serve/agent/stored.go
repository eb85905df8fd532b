package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/shell"
)

const (
	maxStoredName = 64
	// quietWait is how long a call waits for its turn before it says so.
	quietWait = 2 * time.Second
)

// Stored is a session that lasts between one-shot calls. One process holds it at a time.
type Stored struct {
	file  string
	lock  io.Closer
	saved []byte
}

// OpenStored waits for a session's turn, for at most patience unless that is 0.
// A long wait is remarked on in notes.
func OpenStored(ctx context.Context, name string, patience time.Duration, notes io.Writer) (*Stored, error) {
	if err := CheckName(name); err != nil {
		return nil, fmt.Errorf("--session %w", err)
	}
	dir, err := home.State("sessions", name)
	if err != nil {
		return nil, err
	}
	s := &Stored{file: filepath.Join(dir, "state")}
	if s.lock, err = awaitTurn(ctx, dir, patience, notes); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(dir) // Tidying is not worth failing for.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), atomicfile.TempPrefix) {
			os.Remove(filepath.Join(dir, entry.Name())) // A call was killed while it saved.
		}
	}
	return s, nil
}

func awaitTurn(ctx context.Context, dir string, patience time.Duration, notes io.Writer) (io.Closer, error) {
	name := filepath.Base(dir)
	if patience > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, patience)
		defer stop()
	}
	defer time.AfterFunc(quietWait, func() { fmt.Fprintf(notes, "lx: note: waiting for another call in the session %s\n", name) }).Stop()
	lock, err := home.Lock(ctx, filepath.Join(dir, "lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another call has held the session %s for %v (--timeout)", name, patience)
	}
	return lock, err
}

// Restore gives a new shell what the last call left. If part of that no longer
// applies, such as a directory that has gone, note says so.
func (s *Stored) Restore(ctx context.Context, sh *shell.Shell) (note string, err error) {
	if s.saved, err = os.ReadFile(s.file); errors.Is(err, os.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	saved, err := decodeSnapshot(s.saved)
	if err != nil {
		return "", fmt.Errorf("%s %w; remove it to start the session afresh", s.file, err)
	}
	if err := saved.writeFiles(sh.Files(ctx)); err != nil {
		return "", fmt.Errorf("restoring the session's files: %w", err)
	}
	if err := sh.Restore(ctx, string(saved.State)); err != nil && ctx.Err() == nil {
		note = fmt.Sprintf("lx: note: %v; the script starts in %s\n", err, sh.Dir())
	}
	return note, ctx.Err()
}

// Save replaces what is stored, whole or not at all. The shell must not be used afterwards.
func (s *Stored) Save(ctx context.Context, sh *shell.Shell) error {
	taken, err := takeSnapshot(context.WithoutCancel(ctx), sh)
	if err == nil {
		if data := taken.encode(); !bytes.Equal(data, s.saved) {
			err = atomicfile.Write(s.file, data)
		}
	}
	if err != nil {
		return fmt.Errorf("the session was not saved: %w", err)
	}
	return nil
}

// Close lets the next call in.
func (s *Stored) Close() error { return s.lock.Close() }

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
