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

	"lx/internal/app/plugins"
	"lx/internal/app/skills"
	"lx/internal/app/source"
	"lx/internal/base/plural"
	"lx/internal/edit/git"
	"lx/internal/edit/push"
	"lx/shell"
	"lx/vfs"
)

// Options says what to mount, and what scripts may do.
type Options struct {
	// Source names what /kb shows, where git and mcp act: one source, or a directory for each of several.
	Source source.Options
	// Beside has further sources, by the directory to mount each at. They are
	// read-only, since no command could push or discard their drafts.
	Beside map[string]source.Options
	// NoSkills keeps the user's skills out of the session.
	NoSkills bool
	// NoPlugins keeps their plugins out of it.
	NoPlugins bool
	Limits    shell.Limits
	// Interactive is for a person at a prompt.
	Interactive bool
	// Confirm, unless nil, asks a person before each push, and their yes stands in for --write push.
	Confirm func(ctx context.Context, question string) bool
	// Git, unless nil, gives the options of the command git in place of a script's.
	Git func(source.Set) git.Options
	// OnPush, unless nil, is told of each change that a source takes. It may be called concurrently.
	OnPush func(push.Outcome)
	// Reviewer adds [git.ReviewCommand], which pushes whatever Source.Write says. No agent may have it.
	Reviewer bool
	// Shell has further options, such as more commands or mounts.
	Shell []shell.Option
}

// Session is a shell with its sources at /kb.
type Session struct {
	*shell.Shell
	// Sources is what /kb shows, and Beside the other sources, by their directories.
	Sources source.Set
	Beside  map[string]*source.Source

	limits shell.Limits
	meter  atomic.Pointer[meter]
	// progressed is when a run last started or a remote call last succeeded, in Unix nanoseconds.
	progressed atomic.Int64
	// paused says that the run is waiting for a person.
	paused atomic.Bool
}

// Open makes no remote call. ctx must last as long as the session.
func Open(ctx context.Context, options Options) (s *Session, err error) {
	s = &Session{limits: options.Limits, Beside: map[string]*source.Source{}}
	quota := vfs.NewQuota(options.Limits.MaxMemory)
	if err := s.openSources(ctx, options, quota); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	setup := []shell.Option{shell.Limit(options.Limits), shell.ShareQuota(quota), shell.Commands(s.Sources.MCPCommand(git.MountPoint))}
	for _, one := range s.Sources {
		setup = append(setup, shell.Mount(git.MountPoint+one.Dir(), one.FS()))
	}
	for dir, one := range s.Beside {
		setup = append(setup, shell.Mount(dir, one.FS()))
	}
	write := s.Sources.Write()
	if !options.NoSkills {
		library := skills.Default()
		setup = append(setup, shell.Mount(skills.MountPoint, library.FS()), shell.Commands(library.Command(write != source.WriteNone && options.Source.Tenant == nil)))
	}
	if !options.NoPlugins {
		setup = append(setup, s.plugins(options)...)
	}
	verbs := git.Options{Roots: git.RootsOf(s.Sources), Write: write, Confirm: options.Confirm}
	if verbs.OnPush = options.OnPush; options.Reviewer {
		setup = append(setup, shell.Commands(git.ReviewCommand(verbs)))
	}
	if options.Git != nil {
		verbs = options.Git(s.Sources)
	}
	setup = append(setup, shell.Commands(git.Command(verbs), git.Links(verbs)))
	if options.Interactive {
		setup = append(setup, shell.Interactive())
	}
	if s.Shell, err = shell.New(append(setup, options.Shell...)...); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) plugins(options Options) []shell.Option {
	host := &plugins.Host{
		Library: plugins.Default(), Overlays: s.Sources.Overlays(git.MountPoint), Flush: s.Sources.Flush,
		ReadOnly: s.Sources.Write() == source.WriteNone, MaxMemory: options.Limits.MaxMemory, MaxProcesses: options.Limits.MaxJobs,
	}
	if tenant := options.Source.Tenant; tenant != nil {
		host.User = tenant.ID
	}
	return []shell.Option{shell.Plugins(host.Programs), shell.Commands(host.Command())}
}

func (s *Session) openSources(ctx context.Context, options Options, quota *vfs.Quota) (err error) {
	options.Source.Memory, options.Source.OnReply = quota, s.noteReply
	if s.Sources, err = source.OpenAll(ctx, options.Source); err != nil {
		return err
	}
	for _, dir := range slices.Sorted(maps.Keys(options.Beside)) {
		if clean := vfs.Clean(dir); clean == "/" || vfs.Within(clean, git.MountPoint) {
			return fmt.Errorf("a further source cannot be mounted at %q; choose a directory beside %s", dir, git.MountPoint)
		}
		from := options.Beside[dir]
		from.Write, from.Memory, from.OnReply = source.WriteNone, quota, s.noteReply
		opened, err := source.Open(ctx, from)
		if err != nil {
			return err
		}
		s.Beside[dir] = opened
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
	if err := s.Sources.Flush(); err != nil {
		if script.Stderr != nil {
			fmt.Fprintln(script.Stderr, "lx:", err)
		}
		return max(status, 1)
	}
	return status
}

// DraftNote is the line that reminds a user of unpushed edits, or "" if there are none.
func (s *Session) DraftNote() string {
	count := s.Sources.DraftCount()
	if count == 0 {
		return ""
	}
	return "lx: note: " + plural.Count(count, "draft is", "drafts are") + " not pushed; see 'git status'\n"
}

// Close ends the session.
func (s *Session) Close() error {
	return errors.Join(s.Sources.Close(), source.Set(slices.Collect(maps.Values(s.Beside))).Close())
}
