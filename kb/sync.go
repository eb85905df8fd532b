package kb

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"sync/atomic"

	"lx/vfs"
)

// SyncStep is one step of a Sync.
type SyncStep struct {
	// Path is the text just read, or what could not be read if Err is set.
	Path string
	Err  error
	// Found counts the texts listed so far, Done those read, and Fetched those of them that were not cached.
	Found, Done, Fetched int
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
		texts := func(view *vfs.View) iter.Seq[*vfs.Entry] { return walkTexts(view, &found) }
		var step SyncStep
		for entry, result := range vfs.Ahead(table.View(ctx, "/"), texts, syncText, nil) {
			step.Path, step.Err, step.Found = entry.Path, result.err, int(found.Load())
			if result.err == nil {
				step.Done++
			}
			if result.err == nil && result.fetched {
				step.Fetched++
			}
			if step.Err == nil {
				step.Err = f.unsaved()
			}
			if !yield(step) || errors.Is(step.Err, ErrUnavailable) {
				return
			}
		}
	}
}

// unsaved is the error for a cache that could not keep what was read.
func (s *source) unsaved() error {
	if err := s.opened.Load().Err(); err != nil {
		return vfs.Unavailable(errors.New("cannot write the cache: " + vfs.Reason(err)))
	}
	return nil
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
	err     error
}

func syncText(view *vfs.View, entry *vfs.Entry) synced {
	if entry.Err != nil || !view.Cold(entry.Path) {
		return synced{err: entry.Err}
	}
	file, err := view.Open(entry.Path)
	if err == nil {
		err = file.Close()
	}
	return synced{true, err}
}
