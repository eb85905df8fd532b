package source

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"lx/internal/base/atomicfile"
	"lx/internal/base/state"
	"lx/internal/edit/push"
	"lx/kb/publish"
	"lx/mdx"
	"lx/mdx/blockapi"
)

// Target returns where one push of the source's drafts goes, or why none can be made.
func (s *Source) Target() (publish.Target, error) {
	if s.Folder != "" {
		return push.Folder{Dir: s.Folder}, nil
	}
	if s.KB == nil {
		return nil, s.down
	}
	backend, writable := s.KB.Backend().(publish.Backend)
	switch {
	case !writable:
		return nil, fmt.Errorf("%s cannot be changed", s.Label)
	case s.offline:
		return nil, errors.New("the server cannot be called while --offline is set")
	}
	return backend.Target(s.KB), nil
}

// Fit returns a page's blocks with their values in the forms that a push gives them. live is the page that they replace.
func (s *Source) Fit(live, blocks []*mdx.Block) ([]*mdx.Block, error) {
	if s.Lexiang == nil {
		return blocks, nil
	}
	return blockapi.Fit(live, blocks)
}

// Pushes holds the journal and history of pushes.
func (s *Source) Pushes() (state.Store, error) {
	if s.scratch != nil {
		dir, err := s.scratch()
		return state.Dir(dir), err
	}
	return s.Discards()
}

// Discards holds what has been discarded, which lasts as drafts do.
func (s *Source) Discards() (state.Store, error) { return s.State("pushes") }

// keepPushesUntilClose is for a source that forgets what was pushed when the process ends, as the history must too.
func (s *Source) keepPushesUntilClose() {
	var dir string
	s.scratch = sync.OnceValues(func() (_ string, err error) {
		dir, err = os.MkdirTemp("", "lx-pushes-")
		return dir, err
	})
	s.closers = append(s.closers, func() error { return atomicfile.RemoveAll(dir) })
}
