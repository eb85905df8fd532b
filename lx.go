// Package lx opens a knowledge base for a Go program, and gives it the shell that
// the lx command has: bash, the built-in commands, the page commands and git.
//
//	s, err := lx.Open(ctx, lx.Folder("docs"), lx.Options{Write: lx.Draft})
//	defer s.Close()
//	status := s.Run(ctx, shell.Script{Text: "grep -rn timeout", Stdout: os.Stdout})
//
// Drafts, the history of pushes and the cache are kept where the lx command keeps
// them, so that 'lx git status' shows what a program's scripts have written. For a
// shell that leaves nothing on disk, mount any afero.Fs with package shell.
package lx

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/kb"
	"lx/shell"
)

// Source is something to mount.
type Source struct {
	options source.Options
	// named is false of the zero Source, and of one made from an empty name. Those must not fall back on the user's login.
	named bool
}

// Folder is a folder of the host, or a worktree. Only a push changes it.
func Folder(dir string) Source { return Source{source.Options{Path: dir}, dir != ""} }

// Login says how to reach Lexiang. What it leaves empty is found as the lx command
// finds it: in the environment, the config file, or what 'lx login' has saved.
type Login struct{ URL, Token, Company string }

// Lexiang is some spaces of a Lexiang knowledge base, by id, web address or name. With none it is all of them.
func Lexiang(login Login, spaces ...string) Source {
	s := Source{source.Options{Spaces: spaces}, true}
	account := &s.options.Account
	account.URL, account.Token, account.Company = login.URL, login.Token, login.Company
	return s
}

// Resources is the resources of any MCP server, given by URL or command line. It is read-only.
func Resources(server string) Source { return Source{source.Options{MCP: server}, server != ""} }

// Server says how to reach the server of a profile: by MCP, its URL or command line, or else by the URL of its own API.
// An empty Token is taken from LX_SOURCE_TOKEN.
type Server struct{ MCP, URL, Token string }

// Profile is some spaces of a server that a profile describes, given by its name or file. With none it is all of them.
func Profile(profile string, server Server, spaces ...string) Source {
	s := Source{source.Options{Profile: profile, MCP: server.MCP, Spaces: spaces}, profile != ""}
	s.options.Account.URL, s.options.Account.Token = server.URL, server.Token
	return s
}

// Demo is the bundled sample handbook.
func Demo() Source { return Source{source.Options{Demo: true}, true} }

// Backend is a back end of the program's own. Its drafts and cache are kept under name and its
// Identity, so no other back end may have that name. It can be pushed to if it is a [lx/kb/publish.Backend].
func Backend(name string, backend kb.Backend) Source {
	return Source{source.Options{Backend: backend, BackendName: name}, name != "" && backend != nil}
}

// Several is some sources at once, each at /kb/NAME, where git and the searches span them. A single one is /kb itself.
func Several(byName map[string]Source) Source {
	all := Source{named: len(byName) > 0}
	for name, s := range byName {
		s.options.Name = name
		all.options.Parts = append(all.options.Parts, s.options)
		all.named = all.named && s.named && len(s.options.Parts)+len(s.options.Saved) == 0
	}
	return all
}

// Saved is the sources that 'lx source add' has saved under some names. More than one are each at /kb/NAME.
func Saved(names ...string) Source { return Source{source.Options{Saved: names}, len(names) > 0} }

// Write is how much a script may change.
type Write uint8

// The levels, each of which includes the one before.
const (
	// ReadOnly refuses every write under /kb.
	ReadOnly = Write(source.WriteNone)
	// Draft keeps writes as drafts, which a person can review and push.
	Draft = Write(source.WriteDraft)
	// Push also lets a script run 'git push'.
	Push = Write(source.WritePush)
)

// Options says what scripts may do. The zero value is a read-only session with the default limits.
type Options struct {
	Write Write
	// Beside has further sources, by the directory to mount each at, such as "/wiki". They are read-only.
	Beside map[string]Source
	// MaxAge is how long what was read from a server is used with no call. 0 stands for kb.DefaultMaxAge.
	MaxAge time.Duration
	// Limits is shell.DefaultLimits if left zero.
	Limits shell.Limits
	// Plugins lets scripts run the programs that this user has added with 'lx plugin add', confined.
	Plugins bool
	// Shell has further options, such as more commands.
	Shell []shell.Option
}

// Session is a shell whose variables, working directory and /tmp last from one script to the next.
type Session struct{ session *session.Session }

var errUnnamed = errors.New("a source needs its folder, server or name, and Several takes only single ones")

// Open mounts from at /kb. It makes no remote call, and ctx must last as long as the session.
func Open(ctx context.Context, from Source, options Options) (*Session, error) {
	complete := func(s Source) source.Options {
		s.options.Write, s.options.MaxAge = source.Write(options.Write), cmp.Or(options.MaxAge, kb.DefaultMaxAge)
		s.options.IgnoreWorktree = true
		return s.options
	}
	named, beside := from.named, map[string]source.Options{}
	for dir, s := range options.Beside {
		named = named && s.named
		beside[dir] = complete(s)
	}
	if !named {
		return nil, errUnnamed
	}
	for _, part := range from.options.Parts {
		if err := source.CheckName(part.Name); err != nil {
			return nil, err
		}
	}
	s, err := session.Open(ctx, session.Options{
		Source: complete(from), Beside: beside, NoSkills: true, NoPlugins: !options.Plugins,
		Limits: cmp.Or(options.Limits, shell.DefaultLimits()), Shell: options.Shell,
	})
	if err != nil {
		return nil, err
	}
	for _, one := range slices.AppendSeq(slices.Clone(s.Sources), maps.Values(s.Beside)) {
		if errors.Is(one.Err(), source.ErrNone) {
			return nil, errors.Join(errors.New("there is no token for Lexiang; give one in the Login, or run 'lx login'"), s.Close())
		}
	}
	return &Session{s}, nil
}

// Run runs a script, and returns its exit status once its drafts are safe on disk.
func (s *Session) Run(ctx context.Context, script shell.Script) int {
	return s.session.Run(ctx, script)
}

// Close ends the session. Its drafts stay.
func (s *Session) Close() error { return s.session.Close() }
