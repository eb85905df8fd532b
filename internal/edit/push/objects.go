package push

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"syscall"
	"time"

	"lx/internal/base/state"
	"lx/vfs/draft"
)

// # The objects, version 1
//
// "objects/HASH" holds the bytes whose SHA-256 is HASH, for the history and the
// discards alike. Its time is when a record last named it. Past the cap the oldest
// are removed, and a record that names one of those says that it was not kept.
//
// "objects.tally" grows by one byte for each block that is stored, so that
// the objects are listed only when they may be past the cap.

// DefaultCap bounds the content that the history and the discards of one source hold together.
const DefaultCap = 1 << 30

const (
	objectsDir = "objects"
	tally      = "objects.tally"
	blockSize  = 4 << 10
)

func blocksOf(size int64) int64 { return size/blockSize + 1 }

// errNoRoom says that the disk or the cap has no room for a copy.
var errNoRoom = errors.New("no room")

// IsFull reports whether an error is for want of room.
func IsFull(err error) bool {
	return errors.Is(err, errNoRoom) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// objects is one command's use of the store. It is safe for concurrent use.
type objects struct {
	// store is the repo's state.
	store state.Store
	// limit is the cap, and used what this command has named, in blocks.
	limit int64

	mu       sync.Mutex
	used     int64
	unsynced []string
}

func (r *Repo) objects() *objects {
	return &objects{store: r.State, limit: cmp.Or(r.Cap, DefaultCap) / blockSize}
}

// target is what an eviction leaves, so that the next is not due at once.
func (o *objects) target() int64 { return o.limit - o.limit/10 }

func objectFile(name draft.Blob) string { return objectsDir + "/" + path.Base(string(name)) }

// put stores data, unless it is there. One command never stores so much that it would evict its own.
func (o *objects) put(data []byte) (draft.Blob, error) {
	name, blocks := draft.BlobOf(data), blocksOf(int64(len(data)))
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.used+blocks > o.target() {
		return "", errNoRoom
	}
	file := objectFile(name)
	if o.store.Touch(file) == nil {
		if stored, err := o.store.Read(file); err == nil && bytes.Equal(stored, data) {
			return name, nil
		}
	}
	if _, err := o.store.Fill(file, state.Bytes(data), false); err != nil {
		return "", err
	}
	o.used += blocks
	o.unsynced = append(o.unsynced, file)
	if _, err := o.store.Append(tally, make([]byte, blocks)); errors.Is(err, state.ErrUnavailable) {
		return "", err // The object may have been there before, for another record.
	} else if err != nil {
		return "", errors.Join(err, o.store.Remove(file))
	}
	return name, nil
}

// get returns [ErrNotKept] for an object that is evicted or damaged.
func (o *objects) get(name draft.Blob) ([]byte, error) {
	data, err := o.store.Read(objectFile(name))
	if errors.Is(err, fs.ErrNotExist) || err == nil && draft.BlobOf(data) != name {
		return nil, ErrNotKept
	}
	return data, err
}

// sync makes what has been put durable, with the record that names it.
func (o *objects) sync(record string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	names := append(o.unsynced, objectsDir, record, path.Dir(record)) //nolint:gocritic // The list is dropped on the next line.
	o.unsynced = nil
	return o.store.Sync(names...)
}

// evict removes the oldest objects, if the store is past its cap.
func (o *objects) evict() error {
	if info, err := o.store.Stat(tally); err != nil || info.Size <= o.limit {
		return nil
	}
	o.store.Sub(objectsDir).Tidy(time.Now().Add(-time.Hour))
	infos, err := o.store.Sub(objectsDir).StatAll()
	if err != nil {
		return err
	}
	var total int64
	for _, info := range infos {
		total += blocksOf(info.Size)
	}
	if total > o.limit {
		names := slices.SortedFunc(maps.Keys(infos), func(a, b string) int { return infos[a].Modified.Compare(infos[b].Modified) })
		for i := 0; i < len(names) && total > o.target(); i++ {
			if info := infos[names[i]]; o.removeUnlessNamedAfter(draft.Blob(names[i]), info.Modified) {
				total -= blocksOf(info.Size)
			}
		}
	}
	return o.store.AppendAt(tally, total, nil)
}

// removeUnlessNamedAfter spares an object that another process has just come to need.
func (o *objects) removeUnlessNamedAfter(name draft.Blob, when time.Time) bool {
	info, err := o.store.Stat(objectFile(name))
	return err == nil && !info.Modified.After(when) && o.store.Remove(objectFile(name)) == nil
}
