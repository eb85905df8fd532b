// Package session puts a shell over sources, as every interface of lx does.
package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"lx/internal/app/skills"
	"lx/internal/app/source"
	"lx/internal/base/plural"
	"lx/internal/edit/git"
	"lx/shell"
	"lx/vfs"
)

// Options says what to mount, and what scripts may do.
type Options struct {
	// Source is mounted at /kb, where git and mcp act.
	Source source.Options
	// Beside has further sources, by the directory to mount each at. They are
	// read-only, since no command could push or discard their drafts.
	Beside map[string]source.Options
	// NoSkills keeps the user's skills out of the session.
	NoSkills bool
	Limits   shell.Limits
	// Interactive is for a person at a prompt.
	Interactive bool
	// Confirm, unless nil, asks a person before each push, and their yes stands in for --write push.
	Confirm func(ctx context.Context, question string) bool
	// Shell has further options, such as more commands or mounts.
	Shell []shell.Option
}

// Mount is an open source, and the directory that shows it.
type Mount struct {
	Dir    string
	Source *source.Source
}

// Session is a shell with a source at /kb.
type Session struct {
	*shell.Shell
	// Mounts has every source, and first the one at /kb, which is Source.
	Mounts []Mount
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
	if err := s.openSources(ctx, options, quota); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	setup := []shell.Option{shell.Limit(options.Limits), shell.ShareQuota(quota), shell.Commands(s.Source.MCPCommand(options.Source))}
	for _, m := range s.Mounts {
		setup = append(setup, shell.Mount(m.Dir, m.Source.FS()))
	}
	if !options.NoSkills {
		library := skills.Default()
		setup = append(setup, shell.Mount(skills.MountPoint, library.FS()), shell.Commands(library.Command(s.Source.Write != source.WriteNone)))
	}
	workspace := func(ctx context.Context) (*git.Workspace, error) { return git.Of(ctx, s.Source, options.Source) }
	setup = append(setup, shell.Commands(git.Command(git.Options{Open: workspace, Write: s.Source.Write, Folder: s.Source.Folder, Confirm: options.Confirm})))
	if options.Interactive {
		setup = append(setup, shell.Interactive())
	}
	if s.Shell, err = shell.New(append(setup, options.Shell...)...); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) openSources(ctx context.Context, options Options, quota *vfs.Quota) error {
	mount := func(dir string, from source.Options) error {
		from.Memory, from.OnReply = quota, s.noteReply
		opened, err := source.Open(ctx, from)
		if err == nil {
			s.Mounts = append(s.Mounts, Mount{dir, opened})
		}
		return err
	}
	if err := mount(git.MountPoint, options.Source); err != nil {
		return err
	}
	s.Source = s.Mounts[0].Source
	for _, dir := range slices.Sorted(maps.Keys(options.Beside)) {
		if clean := vfs.Clean(dir); clean == "/" || vfs.Within(clean, git.MountPoint) {
			return fmt.Errorf("a further source cannot be mounted at %q; choose a directory beside %s", dir, git.MountPoint)
		}
		from := options.Beside[dir]
		from.Write = source.WriteNone
		if err := mount(dir, from); err != nil {
			return err
		}
	}
	return nil
}

// noteReply excuses a remote call's time from the script's limit.
func (s *Session) noteReply(elapsed time.Duration) {
	now := time.Now()
	s.progressed.Store(now.UnixNano())
	s.Progress(now.Add(-elapsed))
	if meter := s.meter.Load(); meter != nil {
		meter.count()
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
func (s *Session) Close() (err error) {
	for _, m := range s.Mounts {
		err = errors.Join(err, m.Source.Close())
	}
	return err
}
