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

// scouts list the remote directories that a walk is about to reach, nearest
// first, and leave the listings in the mount's cache. They earn credit as the
// walk goes on, so a reader that stops early has wasted few calls.
type scouts struct {
	view    *View
	walk    *Walk
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	waiting targets
	seen    map[string]bool
	active  int
	credit  int
}

// send tells the scouts that the walk has listed dir.
func (s *scouts) send(view *View, walk *Walk, dir string, depth int, children []fs.DirEntry) {
	found := coldDirs(view, walk, dir, depth, children)
	if s.view == nil {
		if len(found) == 0 {
			return
		}
		ctx, cancel := context.WithCancel(view.ctx)
		s.view, s.walk, s.cancel = view.WithContext(ctx), walk, cancel
		s.seen, s.credit = map[string]bool{}, MaxFetches/2
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.credit += 2 + len(children)/16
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
func (s *scouts) dispatch(found []target) {
	for _, next := range found {
		if !s.seen[next.path] {
			s.seen[next.path] = true
			heap.Push(&s.waiting, next)
		}
	}
	for s.active < MaxFetches && s.credit > 0 && len(s.waiting) > 0 && s.view.ctx.Err() == nil {
		s.active++
		s.credit--
		next := heap.Pop(&s.waiting).(target)
		s.running.Go(func() { s.list(next) })
	}
}

func (s *scouts) list(dir target) {
	children, _ := s.view.ReadDir(dir.path) // The walk reports a failure when it gets there.
	found := coldDirs(s.view, s.walk, dir.path, dir.depth, children)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active--
	s.dispatch(found)
}

func (s *scouts) stop() {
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
