package vfs

import (
	"container/heap"
	"context"
	"io/fs"
	"strings"
	"sync"
)

// MaxFetches is how many reads are kept in flight on a remote mount.
const MaxFetches = 32

// dirPrefetcher lists the remote directories that a walk is about to reach, nearest
// first, and leaves the listings in the mount's cache. Its budget of calls grows as the
// walk goes on, so a reader that stops early has wasted few calls.
type dirPrefetcher struct {
	view    *View
	walk    *Walk
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	waiting targets
	seen    map[string]bool
	active  int
	budget  int
}

// send tells the prefetcher that the walk has listed dir.
func (s *dirPrefetcher) send(view *View, walk *Walk, dir string, depth int, children []fs.DirEntry) {
	found := coldDirs(view, walk, dir, depth, children)
	if s.view == nil {
		if len(found) == 0 {
			return
		}
		ctx, cancel := context.WithCancel(view.ctx)
		s.view, s.walk, s.cancel = view.WithContext(ctx), walk, cancel
		s.seen, s.budget = map[string]bool{}, MaxFetches/2
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.budget += 2 + len(children)/16
	s.dispatch(found)
}

func coldDirs(view *View, walk *Walk, dir string, depth int, children []fs.DirEntry) (found []target) {
	if !walk.enters(depth + 1) {
		return nil
	}
	for _, child := range children {
		if !child.IsDir() {
			continue
		}
		if name := Child(dir, child.Name()); view.Cold(name) {
			found = append(found, target{name, strings.ReplaceAll(name, "/", "\x00"), depth + 1})
		}
	}
	return found
}

// dispatch needs s.mu.
func (s *dirPrefetcher) dispatch(found []target) {
	for _, next := range found {
		if !s.seen[next.path] {
			s.seen[next.path] = true
			heap.Push(&s.waiting, next)
		}
	}
	for s.active < MaxFetches && s.budget > 0 && len(s.waiting) > 0 && s.view.ctx.Err() == nil {
		s.active++
		s.budget--
		next := heap.Pop(&s.waiting).(target)
		s.running.Go(func() { s.list(next) })
	}
}

func (s *dirPrefetcher) list(dir target) {
	children, _ := s.view.ReadDir(dir.path) // The walk reports a failure when it gets there.
	found := coldDirs(s.view, s.walk, dir.path, dir.depth, children)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active--
	s.dispatch(found)
}

func (s *dirPrefetcher) stop() {
	if s.cancel != nil {
		s.cancel()
		s.running.Wait()
	}
}

type target struct {
	path string
	// order sorts as the walk goes.
	order string
	depth int
}

// targets is a heap.
type targets []target

func (t targets) Len() int           { return len(t) }
func (t targets) Less(i, j int) bool { return t[i].order < t[j].order }
func (t targets) Swap(i, j int)      { t[i], t[j] = t[j], t[i] }
func (t *targets) Push(x any)        { *t = append(*t, x.(target)) }

func (t *targets) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}
