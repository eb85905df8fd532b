package target

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/mdx"
	"lx/mdx/blockapi"
)

const (
	// smallPage is the most blocks of a page that is read whole before each call. Beyond it, that would be quadratic.
	smallPage = 2000
	// justRead is how long the read that a plan was made from can stand for the one before its first update.
	justRead = 500 * time.Millisecond
)

// lookout reads again what a call is about to overwrite or delete, since the service has no conditional write.
type lookout struct {
	*remoteJob
	in *intent
	// start has the blocks that the plan began with, and beforeDeletes the page as the first delete finds it.
	start         map[string]*mdx.Block
	beforeDeletes index
}

// isClear reports whether the intent's next call can be made as it was planned.
func (l *lookout) isClear() (bool, error) {
	done := l.in.Progress.Done
	call := l.in.Steps[done]
	if !l.touchesOldBlocks(call) || done == 0 && !call.deletes() && l.Now().Sub(l.in.readAt) < justRead {
		return true, nil
	}
	// The first delete also waits for what replaces its blocks. The first call
	// of all minds only its own blocks, so that a busy page holds no push up.
	isFirstDelete := call.deletes() && done > 0 && !l.in.Steps[done-1].deletes()
	switch {
	case done > 0 && !l.in.ByID && (len(l.in.Start) <= smallPage || isFirstDelete):
		return l.pageIsAsLeft()
	case call.deletes():
		return l.doomedAreAsLeft(call)
	case call.updates():
		return l.blocksAreAsRead(call)
	}
	return true, nil
}

// maxRechecks keeps the reads from using up, time after time, the very call that a throttled write waits for.
const maxRechecks = 5

// recheck returns isClear for a call that is about to be tried again. If it is not, the intent halts.
func (l *lookout) recheck() func() bool {
	rechecks := 0
	return func() bool {
		rechecks++
		if rechecks > maxRechecks {
			return true
		}
		l.in.readAt = time.Time{}
		isClear, err := l.isClear()
		l.in.halted = err != nil || !isClear // The next read of the page meets the error again.
		return !l.in.halted
	}
}

func (l *lookout) touchesOldBlocks(call step) bool {
	if call.adds() {
		return false
	}
	if l.start == nil {
		l.start = make(map[string]*mdx.Block, len(l.in.Start))
		for _, b := range l.in.Start {
			l.start[b.ID] = b.Block
		}
	}
	return call.Verb != verbMove || slices.ContainsFunc(call.IDs, func(id string) bool { return l.start[id] != nil })
}

// expected returns the page as the confirmed steps leave it.
func (l *lookout) expected() ([]*mdx.Block, error) {
	l.in.useRealIDs()
	return simulate(treeOf(l.in.Start), l.in.Steps[:l.in.Progress.Done])
}

// pageIsAsLeft minds any change at all: one elsewhere can change what a block means, as a new heading above it does.
func (l *lookout) pageIsAsLeft() (bool, error) {
	live, err := l.backend.Blocks(l.ctx, l.in.Progress.Entry)
	if err != nil {
		return false, unlessMissing(err)
	}
	expected, err := l.expected()
	return err == nil && slices.EqualFunc(expected, l.in.sight(live).live, untouched), err
}

func (l *lookout) doomedAreAsLeft(call step) (bool, error) {
	if l.beforeDeletes == nil {
		page, err := l.expected()
		if err != nil {
			return false, err
		}
		l.beforeDeletes, call = indexOf(page), l.in.Steps[l.in.Progress.Done]
	}
	var written time.Time
	if l.in.Progress.Done > 0 {
		written = l.in.Progress.At
	}
	return l.await(written, func() (bool, error) {
		live, err := l.backend.BlocksUnder(l.ctx, l.in.Progress.Entry, call.Parent)
		if err != nil {
			return false, unlessMissing(err)
		}
		if !call.doomsUntouched(l.beforeDeletes, indexOf(live)) {
			l.in.sight(live) // What differs may be only the service's values in blocks of ours.
		}
		return call.doomsUntouched(l.beforeDeletes, indexOf(live)), nil
	})
}

// doomsUntouched reports whether the blocks that a step deletes, if any, are the same in two pages.
func (s step) doomsUntouched(was, is index) bool {
	return !s.deletes() || !slices.ContainsFunc(s.IDs, func(id string) bool { return was.has(id) && !untouched(was[id].Block, is[id].Block) })
}

func (l *lookout) blocksAreAsRead(call step) (bool, error) {
	live, err := l.readBlocks(l.in.Progress.Entry, call.Blocks)
	if err != nil {
		return false, unlessMissing(err)
	}
	for i, b := range live {
		was := l.start[call.Blocks[i].ID]
		if slices.Contains(l.in.Trail.Made, was.ID) {
			b.Attrs = was.Attrs // They may be the service's defaults.
		}
		if !sameOwn(b, was) {
			return false, nil
		}
	}
	return true, nil
}

// readBlocks reads some blocks of a page at once, without their children.
func (w *remoteJob) readBlocks(page string, which []blockapi.Flat) ([]*mdx.Block, error) {
	live := make([]*mdx.Block, len(which))
	var reads errgroup.Group
	for i, b := range which {
		reads.Go(func() (err error) {
			live[i], err = w.backend.Block(w.ctx, page, b.ID)
			return err
		})
	}
	return live, reads.Wait()
}

// unlessMissing drops the error that says something is gone, which is a change like any other.
func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
