//go:build linux || darwin

package fusefs

import (
	"context"
	"path"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/vfs"
)

const (
	// missesToStart is how many waits in a row show a program going through many files.
	missesToStart = 3
	// pause is the gap after which the program is taken to have finished.
	pause = 2 * time.Second
	// creditsPerUse is how many fetches each use of a file pays for, and maxCredits how many can be saved up.
	creditsPerUse = 16
	maxCredits    = 64
)

// readAhead fetches in parallel what a program such as rg or ls -l would wait
// for one at a time. It follows the program's pace, and stops soon after it does.
type readAhead struct {
	// ofListings says that it lists directories, and does not fetch pages.
	ofListings bool
	running    sync.WaitGroup

	mu      sync.Mutex
	lastUse time.Time
	misses  int
	// seen covers the recent misses, and walking is what is being fetched.
	seen, walking scope
	credits       chan struct{}
	stop          context.CancelFunc
}

// scope is a directory's files, or if deep all that is below it.
type scope struct {
	dir  string
	deep bool
}

func (s scope) with(dir string) scope {
	if s.dir == "" || s.dir == dir {
		return scope{dir, s.deep}
	}
	for !vfs.Within(dir, s.dir) {
		s.dir = path.Dir(s.dir)
	}
	return scope{s.dir, true}
}

// used notes that a program wants a file, and whether it has to wait for it.
func (r *readAhead) used(view *vfs.View, name string, missed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.lastUse) > pause {
		r.misses, r.seen, r.walking = 0, scope{}, scope{}
	}
	if r.lastUse = time.Now(); missed && name != "" {
		if !r.ofListings {
			name = path.Dir(name)
		}
		r.misses, r.seen = r.misses+1, r.seen.with(name)
	}
	if r.misses >= missesToStart && r.seen != r.walking {
		r.restart(view)
	}
	for range min(creditsPerUse, cap(r.credits)-len(r.credits)) {
		r.credits <- struct{}{}
	}
}

func (r *readAhead) restart(view *vfs.View) {
	if r.stop != nil {
		r.stop()
	}
	wanted, stop := context.WithCancel(view.Context())
	where, credits := r.seen, make(chan struct{}, maxCredits)
	r.walking, r.credits, r.stop = where, credits, stop
	r.running.Go(func() { r.walk(wanted, view, where, credits) })
}

// walk ignores errors: the program meets them when it gets to the file.
func (r *readAhead) walk(wanted context.Context, view *vfs.View, where scope, credits <-chan struct{}) {
	var fetches errgroup.Group
	fetches.SetLimit(vfs.MaxFetches)
	defer func() { _ = fetches.Wait() }()
	walk := vfs.Walk{Levels: 2}
	if where.deep {
		walk.Levels = 0
	}
	for entry := range walk.From(view, where.dir) {
		if wanted.Err() != nil {
			return
		}
		if entry.Err != nil || entry.IsDir() != r.ofListings || !entry.IsDir() && !view.Cold(entry.Path) {
			continue
		}
		select {
		case <-credits:
		case <-wanted.Done():
			return
		case <-time.After(pause):
			return
		}
		fetches.Go(func() error {
			info, err := entry.Info()
			if err == nil {
				_, err = vfs.Size(info)
			}
			return err
		})
	}
}
