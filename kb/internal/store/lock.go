package store

import (
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// lockPatience outlasts a compaction. A holder that takes longer has been stopped, as by Ctrl-Z.
const lockPatience = 3 * time.Second

var errBusy = errors.New("another process holds the cache's lock")

// lock keeps other processes from writing. It needs s.writing.
func (s *Store) lock(wait bool) (unlock func(), err error) {
	if s.dir == "" {
		return nil, errors.ErrUnsupported
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.path("lock"))
	locked, err := lock.TryLock()
	switch {
	case locked || err != nil:
	case wait && !s.stuck:
		err = await(lock, s.patience)
	default:
		err = errBusy
	}
	s.stuck = errors.Is(err, errBusy)
	return func() { lock.Close() }, err
}

// await takes a lock, or gives up. The wait itself cannot be ended, so a lock that comes late is released.
func await(lock *flock.Flock, patience time.Duration) error {
	taken, abandoned := make(chan error), make(chan struct{})
	go func() {
		select {
		case taken <- lock.Lock():
		case <-abandoned:
			lock.Close()
		}
	}()
	select {
	case err := <-taken:
		return err
	case <-time.After(patience):
		close(abandoned)
		return errBusy
	}
}
