package mount

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
)

// Record describes a mount. It is kept as KEY.json, and the process that serves
// it holds the lock KEY.lock, so a process id is never trusted after that has gone.
type Record struct {
	Dir    string `json:"dir"`
	Source string `json:"source"`
	PID    int    `json:"pid"`
	// Dead says that the process was killed, and has not unmounted.
	Dead bool `json:"-"`
}

const (
	lockPoll = 10 * time.Millisecond
	// stopPatience is how long a mount has to save its drafts and end.
	stopPatience = 30 * time.Second
)

func registry() (string, error) {
	dir, err := home.State("mounts-1")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	return dir, err
}

// stem is the name, less its extension, of the files about the mount at dir.
func stem(dir string) (string, error) {
	root, err := registry()
	return filepath.Join(root, home.Key(dir)), err
}

// acquire takes a mount's lock, and returns nil if a process holds it for longer than patience.
func acquire(stem string, patience time.Duration) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(stem + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return lock, nil
}

func errMounted(dir string) error { return fmt.Errorf("%s is already mounted; see 'lx status'", dir) }

func register(record Record) (unregister func(), err error) {
	stem, err := stem(record.Dir)
	if err != nil {
		return nil, err
	}
	lock, err := acquire(stem, 20*lockPoll) // List holds it for a moment.
	if err != nil {
		return nil, err
	} else if lock == nil {
		return nil, errMounted(record.Dir)
	}
	data, _ := json.Marshal(record)
	if err := atomicfile.Write(stem+".json", data); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return func() {
		os.Remove(stem + ".json")
		lock.Close()
	}, nil
}

// List returns the user's mounts, sorted by directory: all, or the one at dir.
func List(dir string) (records []Record, err error) {
	root, err := registry()
	if err == nil && dir != "" {
		dir, err = resolve(dir)
	}
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		var record Record
		stem, isRecord := strings.CutSuffix(filepath.Join(root, file.Name()), ".json")
		if data, _ := os.ReadFile(stem + ".json"); !isRecord || json.Unmarshal(data, &record) != nil || dir != "" && record.Dir != dir {
			continue
		}
		lock := flock.New(stem + ".lock")
		record.Dead, err = lock.TryRLock()
		if err = errors.Join(err, lock.Close()); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	slices.SortFunc(records, func(a, b Record) int { return strings.Compare(a.Dir, b.Dir) })
	return records, nil
}

// Stop ends a mount that List returned, and waits until its drafts are saved.
func (r Record) Stop() error {
	stem, err := stem(r.Dir)
	if err != nil {
		return err
	}
	if process, err := os.FindProcess(r.PID); err == nil && !r.Dead {
		_ = process.Signal(syscall.SIGTERM) // The lock tells whether it has ended.
	}
	lock, err := acquire(stem, stopPatience)
	if err != nil {
		return err
	} else if lock == nil {
		return fmt.Errorf("process %d, which serves %s, has not ended", r.PID, r.Dir)
	}
	defer lock.Close()
	os.Remove(stem + ".json")
	return clearDead(r.Dir)
}
