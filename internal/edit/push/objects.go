package push

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"lx/internal/base/atomicfile"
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

const blockSize = 4 << 10

func blocksOf(size int64) int64 { return size/blockSize + 1 }

// errNoRoom says that the disk or the cap has no room for a copy.
var errNoRoom = errors.New("no room")

// IsFull reports whether an error is for want of room.
func IsFull(err error) bool {
	return errors.Is(err, errNoRoom) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// objects is one command's use of the store. It is safe for concurrent use.
type objects struct {
	dir string
	// limit is the cap, and used what this command has named, in blocks.
	limit int64

	mu       sync.Mutex
	used     int64
	unsynced []string
}

func (r *Repo) objects() *objects {
	return &objects{dir: r.file("objects"), limit: cmp.Or(r.Cap, DefaultCap) / blockSize}
}

// target is what an eviction leaves, so that the next is not due at once.
func (o *objects) target() int64 { return o.limit - o.limit/10 }

func (o *objects) path(name draft.Blob) string {
	return filepath.Join(o.dir, filepath.Base(string(name)))
}

func (o *objects) tally() string { return o.dir + ".tally" }

// put stores data, unless it is there. One command never stores so much that it would evict its own.
func (o *objects) put(data []byte) (draft.Blob, error) {
	name, blocks := draft.BlobOf(data), blocksOf(int64(len(data)))
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.used+blocks > o.target() {
		return "", errNoRoom
	}
	now := time.Now()
	if os.Chtimes(o.path(name), now, now) == nil {
		if stored, err := os.ReadFile(o.path(name)); err == nil && bytes.Equal(stored, data) {
			return name, nil
		}
	}
	if err := atomicfile.Fill(o.path(name), atomicfile.Bytes(data)); err != nil {
		return "", err
	}
	o.used += blocks
	o.unsynced = append(o.unsynced, o.path(name))
	if err := o.count(blocks); err != nil {
		return "", errors.Join(err, os.Remove(o.path(name)))
	}
	return name, nil
}

func (o *objects) count(blocks int64) error {
	file, err := os.OpenFile(o.tally(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, blocks))
	return errors.Join(err, file.Close())
}

// get returns [ErrNotKept] for an object that is evicted or damaged.
func (o *objects) get(name draft.Blob) ([]byte, error) {
	data, err := os.ReadFile(o.path(name))
	if errors.Is(err, fs.ErrNotExist) || err == nil && draft.BlobOf(data) != name {
		return nil, ErrNotKept
	}
	return data, err
}

// sync makes what has been put durable, with the record that names it.
func (o *objects) sync(record string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	names := append(o.unsynced, o.dir, record, filepath.Dir(record)) //nolint:gocritic // The list is dropped on the next line.
	o.unsynced = nil
	return atomicfile.Sync(names...)
}

// evict removes the oldest objects, if the store is past its cap.
func (o *objects) evict() error {
	if info, err := os.Stat(o.tally()); err != nil || info.Size() <= o.limit {
		return nil
	}
	entries, err := os.ReadDir(o.dir)
	if err != nil {
		return err
	}
	var files []fs.FileInfo
	var total int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
			total = total + blocksOf(info.Size())
		}
	}
	if total > o.limit {
		slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
		for i := 0; i < len(files) && total > o.target(); i++ {
			if o.removeUnlessNamedAfter(draft.Blob(files[i].Name()), files[i].ModTime()) {
				total -= blocksOf(files[i].Size())
			}
		}
	}
	return os.Truncate(o.tally(), total)
}

// removeUnlessNamedAfter spares an object that another process has just come to need.
func (o *objects) removeUnlessNamedAfter(name draft.Blob, when time.Time) bool {
	info, err := os.Stat(o.path(name))
	return err == nil && !info.ModTime().After(when) && os.Remove(o.path(name)) == nil
}
