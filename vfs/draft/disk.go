package draft

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"lx/internal/base/atomicfile"
)

// OnDisk returns the set kept in the directory that locate names. That is first
// called when the drafts are needed, and nothing is created until one is saved.
func OnDisk(locate func() (dir string, err error)) *Set {
	return newSet(&diskStorage{locate: locate, unsynced: map[string]bool{}})
}

type diskStorage struct {
	locate  func() (string, error)
	finding sync.Mutex
	dir     string

	log      logState
	unsynced map[string]bool
}

func (d *diskStorage) find() (err error) {
	d.finding.Lock()
	defer d.finding.Unlock()
	if d.dir == "" {
		d.dir, err = d.locate()
	}
	return err
}

func (d *diskStorage) path(parts ...string) string {
	return filepath.Join(d.dir, filepath.Join(parts...))
}

// failed words a host error so that it names no path, and cannot pass for one about a script's own file.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	if about, ok := errors.AsType[*fs.PathError](err); ok {
		err = about.Err
	} else if about, ok := errors.AsType[*os.LinkError](err); ok {
		err = about.Err
	}
	if isFull(err) {
		return fmt.Errorf("cannot %s drafts: %w", doing, err)
	}
	return fmt.Errorf("cannot %s drafts: %s", doing, err.Error())
}

// inDirectory runs create, which makes a file in dir, and makes dir first if it turns out to be missing.
func inDirectory(dir string, create func() error) error {
	err := create()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o700); err == nil {
			err = create()
		}
	}
	return err
}

func (d *diskStorage) lock() (func(), error) {
	if err := d.find(); err != nil {
		return nil, err
	}
	lock := flock.New(d.path("lock"))
	return func() { lock.Close() }, failed("save", inDirectory(d.dir, lock.Lock))
}

func (d *diskStorage) lockTurn(ctx context.Context, turn int) func() {
	if d.find() != nil {
		return func() {}
	}
	lock := flock.New(d.path("turns", strconv.Itoa(turn)))
	_ = inDirectory(d.path("turns"), func() error { // An edit is safe without its turn.
		_, err := lock.TryLockContext(ctx, 500*time.Microsecond)
		return err
	})
	return func() { lock.Close() }
}

func (d *diskStorage) sync(except []string) error {
	for _, file := range except {
		delete(d.unsynced, d.path("blobs", file))
	}
	if err := atomicfile.Sync(slices.Collect(maps.Keys(d.unsynced))...); err != nil {
		return failed("save", err)
	}
	clear(d.unsynced)
	return nil
}

func (d *diskStorage) writeBlob(file string, data []byte) error {
	name := d.path("blobs", file)
	d.unsynced[name] = true
	return failed("save", atomicfile.Fill(name, atomicfile.Bytes(data)))
}

func (d *diskStorage) extendBlob(file string, size int64, data []byte) (bool, error) {
	name := d.path("blobs", file)
	if info, err := os.Stat(name); err != nil || info.Size() != size {
		return false, failed("save", err)
	}
	d.unsynced[name] = true
	err := atomicfile.AppendAt(name, size, data)
	if err != nil {
		_ = os.Truncate(name, size) // Or else the next append starts a new tail.
	}
	return true, failed("save", err)
}

func (d *diskStorage) readBlob(file string) ([]byte, error) {
	data, err := atomicfile.ReadFile(d.path("blobs", file))
	return data, failed("read", err)
}

func (d *diskStorage) removeBlobs(files []string) {
	for _, file := range files {
		os.Remove(d.path("blobs", file))
	}
}

func (d *diskStorage) clearBlobs() { atomicfile.RemoveAll(d.path("blobs")) }
