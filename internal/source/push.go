package source

import (
	"context"
	"errors"
	"os"
	"sync"

	"lx/kb/push"
)

// DemoEndpoint is the Endpoint of the demo.
const DemoEndpoint = "demo"

// Target returns where one push of the source's drafts goes.
func (s *Source) Target() push.Target {
	switch {
	case s.Lexiang != nil && s.offline:
		return Refusal("--offline is set")
	case s.Lexiang != nil:
		return push.NewLexiang(s.Lexiang, s.KB)
	case s.Folder != "":
		return push.Folder{Dir: s.Folder}
	}
	return Refusal("this kind of source can only be read")
}

// Refusal is a target that takes nothing, for a reason.
type Refusal string

// Workers implements push.Target.
func (Refusal) Workers() int { return 1 }

// Do implements push.Target.
func (r Refusal) Do(context.Context, *push.Job) (push.Result, error) {
	return push.Result{}, errors.New(string(r))
}

// PushDir is the directory of the journal and history of pushes.
func (s *Source) PushDir() (string, error) {
	if s.scratch != nil {
		return s.scratch()
	}
	return s.StateDir("pushes")
}

// fleet marks a source that forgets its pushes with the process, as their record must too.
func (s *Source) fleet() {
	var dir string
	s.scratch = sync.OnceValues(func() (_ string, err error) {
		dir, err = os.MkdirTemp("", "lx-pushes-")
		return dir, err
	})
	s.closers = append(s.closers, func() error { return os.RemoveAll(dir) })
}
