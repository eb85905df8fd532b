package vfs

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// firstWindow and maxWindow bound how far loads run ahead of the reader.
	// The window grows as results are taken, so a reader that stops early wastes little.
	firstWindow = 4
	maxWindow   = 512
	// remoteAfter is how long the reader waits before it takes the loads to be remote.
	remoteAfter = 3 * time.Millisecond
)

// Ahead loads items concurrently and yields them, with their results, in order.
// It uses one worker a core, and up to MaxFetches once the reader has to wait.
//
// items and load run on other goroutines, with a view that is cancelled when
// the reader stops; none is still running when the loop ends. Results that the
// reader never takes are dropped, so they must hold nothing that needs closing.
// What they read does not count as seen by the script's author.
// idle, unless nil, runs on the reader's goroutine when a wait turns out long:
// the time to flush output.
func Ahead[Item, Result any](view *View, items func(*View) iter.Seq[Item], load func(*View, Item) Result, idle func()) iter.Seq2[Item, Result] {
	return func(yield func(Item, Result) bool) {
		ctx, cancel := context.WithCancel(view.ctx)
		p := &pipeline[Item, Result]{view: view.WithContext(ctx).As(Role{Direct: true}), load: load, window: firstWindow, total: -1, ready: make(chan struct{}, 1)}
		p.room.L = &p.mu
		next, stop := iter.Pull(items(p.view))
		p.next = next
		defer func() {
			cancel()
			p.stopWorkers()
			stop()
		}()
		p.startWorkers(runtime.GOMAXPROCS(0))
		for {
			job := p.take(idle)
			if job == nil || !yield(job.item, job.result) {
				return
			}
		}
	}
}

// Each adapts a slice to the items of Ahead.
func Each[Item any](items []Item) func(*View) iter.Seq[Item] {
	return func(*View) iter.Seq[Item] { return slices.Values(items) }
}

type job[Item, Result any] struct {
	item   Item
	result Result
}

type pipeline[Item, Result any] struct {
	view    *View
	load    func(*View, Item) Result
	workers sync.WaitGroup
	started int
	timer   *time.Timer
	// ready wakes the reader.
	ready chan struct{}

	pullMu sync.Mutex
	next   func() (Item, bool)
	pulled int

	mu   sync.Mutex
	room sync.Cond
	done [maxWindow]*job[Item, Result]
	// admitted counts the loads that may start, and taken the results yielded.
	admitted, taken, window int
	// total is -1 until the items end.
	total    int
	stopped  bool
	panicked any
}

func (p *pipeline[Item, Result]) startWorkers(workers int) {
	for ; p.started < workers; p.started++ {
		p.workers.Go(p.work)
	}
}

func (p *pipeline[Item, Result]) stopWorkers() {
	p.mu.Lock()
	p.stopped = true
	p.mu.Unlock()
	p.room.Broadcast()
	p.workers.Wait()
}

func (p *pipeline[Item, Result]) wakeReader() {
	select {
	case p.ready <- struct{}{}:
	default:
	}
}

func (p *pipeline[Item, Result]) work() {
	defer func() {
		if value := recover(); value != nil {
			p.mu.Lock()
			p.panicked = value
			p.mu.Unlock()
		}
		p.wakeReader()
	}()
	for p.admit() {
		item, index, ok := p.pull()
		if !ok {
			p.mu.Lock()
			p.total = index
			p.mu.Unlock()
			return
		}
		finished := &job[Item, Result]{item, p.load(p.view, item)}
		p.mu.Lock()
		p.done[index%maxWindow] = finished
		awaited := index == p.taken
		p.mu.Unlock()
		if awaited {
			p.wakeReader()
		}
	}
}

// admit waits for room in the window, and reports whether there is still work.
func (p *pipeline[Item, Result]) admit() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.stopped && p.admitted-p.taken >= p.window {
		p.room.Wait()
	}
	p.admitted++
	return !p.stopped
}

func (p *pipeline[Item, Result]) pull() (item Item, index int, ok bool) {
	p.pullMu.Lock()
	defer p.pullMu.Unlock()
	index = p.pulled
	if item, ok = p.next(); ok {
		p.pulled++
	}
	return item, index, ok
}

// take waits for the next result. It returns nil after the last.
func (p *pipeline[Item, Result]) take(idle func()) *job[Item, Result] {
	for {
		p.mu.Lock()
		finished, ended, panicked := p.done[p.taken%maxWindow], p.taken == p.total, p.panicked
		if finished != nil {
			p.done[p.taken%maxWindow] = nil
			p.taken++
			p.window = min(p.window+1, maxWindow)
		}
		p.mu.Unlock()
		if panicked != nil {
			panic(panicked)
		}
		if finished != nil || ended {
			p.room.Broadcast()
			return finished
		}
		p.wait(idle)
	}
}

func (p *pipeline[Item, Result]) wait(idle func()) {
	if p.timer == nil {
		p.timer = time.NewTimer(remoteAfter)
	}
	p.timer.Reset(remoteAfter)
	select {
	case <-p.ready:
		return
	case <-p.timer.C:
	}
	if idle != nil {
		idle()
	}
	p.mu.Lock()
	p.window = max(p.window, MaxFetches)
	p.mu.Unlock()
	p.room.Broadcast()
	p.startWorkers(MaxFetches + runtime.GOMAXPROCS(0))
	<-p.ready
}
