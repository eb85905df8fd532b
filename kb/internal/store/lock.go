package store

import (
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// defaultLockWait outlasts a compaction. A holder that takes longer has been stopped, as by Ctrl-Z.
const defaultLockWait = 5 * time.Second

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
		err = s.await(lock)
	default:
		err = errBusy
	}
	s.stuck = errors.Is(err, errBusy) && (wait || s.stuck)
	return func() { lock.Close() }, err
}

// await takes the lock, or gives up once nobody is writing. The wait itself
// cannot be ended, so a lock that comes late is released.
func (s *Store) await(lock *flock.Flock) error {
	taken, abandoned := make(chan error), make(chan struct{})
	go func() {
		select {
		case taken <- lock.Lock():
		case <-abandoned:
			lock.Close()
		}
	}()
	for written := s.lastWrite(); ; {
		select {
		case err := <-taken:
			return err
		case <-time.After(s.lockWait):
		}
		before := written
		written = s.lastWrite()
		if written.Equal(before) {
			close(abandoned)
			return errBusy
		}
	}
}

func (s *Store) lastWrite() (last time.Time) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
