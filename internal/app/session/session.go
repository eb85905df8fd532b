// Package session puts a shell over a source, as every interface of lx does.
package session

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"lx/internal/app/skills"
	"lx/internal/app/source"
	"lx/internal/base/plural"
	"lx/internal/edit/git"
	"lx/kb/lexiang"
	"lx/shell"
	"lx/vfs"
)

// Options says what to mount, and what scripts may do.
type Options struct {
	Source source.Options
	Limits shell.Limits
	// Interactive is for a person at a prompt.
	Interactive bool
	// Confirm, unless nil, asks a person before each push, and their yes stands in for --write push.
	Confirm func(ctx context.Context, question string) bool
	// Shell has further options, such as more commands or mounts.
	Shell []shell.Option
}

// Session is a shell with a source at /kb.
type Session struct {
	*shell.Shell
	Source *source.Source

	limits shell.Limits
	meter  atomic.Pointer[meter]
	// progressed is when a run last started or a remote call last succeeded, in Unix nanoseconds.
	progressed atomic.Int64
}

// Open makes no remote call. ctx must last as long as the session.
func Open(ctx context.Context, options Options) (s *Session, err error) {
	s = &Session{limits: options.Limits}
	quota := vfs.NewQuota(options.Limits.MaxMemory)
	options.Source.Memory, options.Source.OnCall = quota, s.called
	if s.Source, err = source.Open(ctx, options.Source); err != nil {
		return nil, err
	}
	setup := []shell.Option{shell.Mount("/kb", s.Source.FS()), shell.Limit(options.Limits), shell.ShareQuota(quota)}
	library := skills.Default()
	setup = append(setup, shell.Mount(skills.MountPoint, library.FS()), shell.Commands(library.Command(s.Source.Write != source.WriteNone)))
	setup = append(setup, shell.Commands(mcpCommand(s.Source, options.Source)))
	workspace := func(ctx context.Context) (*git.Workspace, error) { return git.Of(ctx, s.Source, options.Source) }
	setup = append(setup, shell.Commands(git.Command(git.Options{Open: workspace, Write: s.Source.Write, Folder: s.Source.Folder, Confirm: options.Confirm})))
	if options.Interactive {
		setup = append(setup, shell.Interactive())
	}
	if s.Shell, err = shell.New(append(setup, options.Shell...)...); err != nil {
		return nil, errors.Join(err, s.Source.Close())
	}
	return s, nil
}

func (s *Session) called(_ context.Context, call lexiang.CallInfo) {
	if call.Err == nil {
		now := time.Now()
		s.progressed.Store(now.UnixNano())
		s.Progress(now.Add(-call.Elapsed))
		if meter := s.meter.Load(); meter != nil {
			meter.count()
		}
	}
}

// Run runs a script, and makes its drafts durable before it returns the status.
func (s *Session) Run(ctx context.Context, script shell.Script) int {
	s.progressed.Store(time.Now().UnixNano())
	stop := s.showProgress(&script)
	status := s.Shell.Run(ctx, script)
	stop()
	if err := s.Source.Flush(); err != nil {
		if script.Stderr != nil {
			fmt.Fprintln(script.Stderr, "lx:", err)
		}
		return max(status, 1)
	}
	return status
}

// DraftNote is the line that reminds a user of unpushed edits, or "" if there are none.
func (s *Session) DraftNote() string {
	count := s.Source.DraftCount()
	if count == 0 {
		return ""
	}
	return "lx: note: " + plural.Count(count, "draft is", "drafts are") + " not pushed; see 'git status'\n"
}

// Close ends the session.
func (s *Session) Close() error { return s.Source.Close() }
