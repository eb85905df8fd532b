package draft

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"

	"lx/internal/base/state"
)

// Open returns the set kept in the store that locate gives. That is first
// called when the drafts are needed, and nothing is created until one is saved.
func Open(locate func() (state.Store, error)) *Set {
	return newSet(&lasting{locate: locate, unsynced: map[string]bool{}})
}

// lasting is the storage that outlives the process.
type lasting struct {
	locate  func() (state.Store, error)
	finding sync.Mutex
	found   bool
	store   state.Store

	log      logState
	unsynced map[string]bool
}

func (d *lasting) find() (err error) {
	d.finding.Lock()
	defer d.finding.Unlock()
	if !d.found {
		d.store, err = d.locate()
		d.found = err == nil
	}
	return err
}

func (d *lasting) isRemote() bool { return d.store.IsShared() }

func blobName(file string) string { return "blobs/" + file }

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
	if isFull(err) || errors.Is(err, state.ErrUnavailable) {
		return fmt.Errorf("cannot %s drafts: %w", doing, err)
	}
	return fmt.Errorf("cannot %s drafts: %s", doing, err.Error())
}

func (d *lasting) lock() (func(), error) {
	if err := d.find(); err != nil {
		return nil, err
	}
	unlock, err := d.store.Lock(context.Background(), "lock")
	return unlock, failed("save", err)
}

func (d *lasting) lockTurn(ctx context.Context, turn int) func() {
	if d.find() == nil {
		if unlock, err := d.store.Lock(ctx, "turns/"+strconv.Itoa(turn)); err == nil {
			return unlock
		}
	}
	return func() {} // An edit is safe without its turn.
}

func (d *lasting) sync(except []string) error {
	for _, file := range except {
		delete(d.unsynced, blobName(file))
	}
	if err := d.store.Sync(slices.Collect(maps.Keys(d.unsynced))...); err != nil {
		return failed("save", err)
	}
	clear(d.unsynced)
	return nil
}

func (d *lasting) writeBlob(file string, data []byte) error {
	d.unsynced[blobName(file)] = true
	_, err := d.store.Fill(blobName(file), state.Bytes(data), false)
	return failed("save", err)
}

func (d *lasting) extendBlob(file string, size int64, data []byte) (bool, error) {
	name := blobName(file)
	if info, err := d.store.Stat(name); err != nil || info.Size != size {
		return false, failed("save", err)
	}
	d.unsynced[name] = true
	err := d.store.AppendAt(name, size, data)
	if err != nil {
		_ = d.store.AppendAt(name, size, nil) // Or else the next append starts a new tail.
	}
	return true, failed("save", err)
}

func (d *lasting) readBlob(file string) ([]byte, error) {
	data, err := d.store.Read(blobName(file))
	return data, failed("read", err)
}

func (d *lasting) removeBlobs(files []string) {
	for _, file := range files {
		_ = d.store.Remove(blobName(file)) // It only takes room.
	}
}

func (d *lasting) clearBlobs() { _ = d.store.Sub("blobs").RemoveAll() }
