package kb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"lx/vfs"
)

// SyncStep is one step of a Sync.
type SyncStep struct {
	// Path is the text just read, or what could not be read if Err is set.
	Path string
	Err  error
	// Found counts the texts listed so far, Done those read, and Fetched those of them that were not cached.
	Found, Done, Fetched int
	// Unextracted says that Path has no text yet, which is no failure.
	Unextracted bool
}

// Sync reads every listing and text into the cache, and yields a step for each text and each failure.
// A failure that matches ErrUnavailable is the last.
func (f *FS) Sync(ctx context.Context) iter.Seq[SyncStep] {
	return func(yield func(SyncStep) bool) {
		table := vfs.NewTable()
		if err := table.Mount("/", f); err != nil {
			yield(SyncStep{Path: "/", Err: err})
			return
		}
		var found atomic.Int64
		var step SyncStep
		var kept []string
		for entry, result := range f.syncTexts(table.View(ctx, "/"), &found) {
			step.Path, step.Err, step.Found = entry.Path, result.err, int(found.Load())
			step.Unextracted = errors.Is(step.Err, ErrNotExtracted)
			if step.Err == nil || step.Unextracted {
				step.Err = f.unsaved()
			}
			read := step.Err == nil && !step.Unextracted && !result.needless
			if read {
				step.Done++
				// A large attachment is never kept.
				if text := fileOf(entry.DirEntry); text.fileType() != BytesFile {
					kept = append(kept, text.ID())
				}
			}
			if read && result.fetched {
				step.Fetched++
			}
			if !yield(step) || errors.Is(step.Err, ErrUnavailable) {
				return
			}
		}
		step.Err = f.unkept(kept)
		if step.Err != nil {
			yield(step)
		}
	}
}

// unsaved is the error for a cache that cannot be written.
func (f *FS) unsaved() error {
	if err := f.opened.Load().Err(); err != nil {
		return vfs.Unavailable(fmt.Errorf("cannot write the cache: %w", err))
	}
	return nil
}

// unkept is the error for a cache that has already lost some of the texts with these ids.
func (f *FS) unkept(ids []string) error {
	cache := f.opened.Load()
	if cache == nil {
		return nil
	}
	cache.Compact()
	ids = slices.DeleteFunc(ids, func(id string) bool {
		_, _, kept := cache.Text(id, time.Time{})
		return kept
	})
	if len(ids) == 0 {
		return nil
	}
	return vfs.Unavailable(fmt.Errorf("%d pages did not stay in the cache; unless it was just cleared, raise --cache-limit from %s",
		len(ids), vfs.FormatBytes(f.options.CacheLimit)))
}

func walkTexts(view *vfs.View, found *atomic.Int64) iter.Seq[*vfs.Entry] {
	isText := func(entry fs.DirEntry) bool { return !entry.IsDir() && !vfs.Opaque(entry) }
	walk := vfs.Walk{Arrange: func(_ *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		for _, child := range children {
			if isText(child) {
				found.Add(1)
			}
		}
		return children
	}}
	return func(yield func(*vfs.Entry) bool) {
		for entry := range walk.From(view, "/") {
			if (entry.Err != nil || isText(entry.DirEntry)) && !yield(entry) {
				return
			}
		}
	}
}

type synced struct {
	fetched bool
	// needless marks a text that cannot be read, but whose twin can.
	needless bool
	err      error
}

func syncText(view *vfs.View, entry *vfs.Entry) synced {
	if entry.Err != nil || vfs.IsCached(entry.DirEntry) || !view.Cold(entry.Path) {
		return synced{err: entry.Err}
	}
	file, err := view.Open(entry.Path)
	if err == nil {
		err = file.Close()
	}
	if doubled := vfs.AsDoubled(entry.DirEntry); err != nil && doubled != nil && doubled.Superseded() {
		return synced{needless: true}
	}
	return synced{fetched: true, err: err}
}
