package editor

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"lx/internal/account"
	"lx/internal/session"
	"lx/shell"
)

// maxOutputBytes bounds each stream of a script, which is held whole for the reply.
const maxOutputBytes = 16 << 20

type script struct {
	Command string `json:"command"`
	Stdin   string `json:"stdin"`
}

type scriptResult struct {
	ExitCode int    `json:"exitCode"`
	Stderr   string `json:"stderr"`
	Stdout   string `json:"stdout"`
}

// openShell keeps one shell, with its directory and variables, until the login changes.
func (s *Server) openShell(ctx context.Context) (err error) {
	if s.shell != nil && s.shell.Source.Overlay == nil {
		// With nothing mounted, the user may since have logged in at a terminal.
		if user, err := account.Resolve(s.Options.Source.Account); err == nil && user.Tokens != nil {
			s.shell.Close()
			s.shell = nil
		}
	}
	if s.shell == nil {
		s.shell, err = session.Open(ctx, s.Options)
	}
	return err
}

func (s *Server) exec(ctx context.Context, p script) (scriptResult, error) {
	if err := s.openShell(ctx); err != nil {
		return scriptResult{}, err
	}
	run, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &capture{stop: stop}, &capture{stop: stop}
	unwatch := s.shell.Watch(s.Kill)
	status := s.shell.Run(run, shell.Script{Text: p.Command, Stdin: strings.NewReader(p.Stdin), Stdout: stdout, Stderr: stderr})
	unwatch()
	notes := s.shell.DraftNote()
	if stdout.full || stderr.full {
		status, notes = max(status, 1), notes+fmt.Sprintf("lx: the script was stopped at the limit of %d MiB of output\n", maxOutputBytes>>20)
	}
	return scriptResult{status, stderr.text.String() + notes, stdout.text.String()}, nil
}

// capture keeps a stream, and stops the script when it is full.
type capture struct {
	mu   sync.Mutex
	text strings.Builder
	full bool
	stop func()
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := maxOutputBytes - c.text.Len()
	if c.text.Write(p[:min(len(p), room)]); len(p) > room {
		c.full = true
		c.stop()
	}
	return len(p), nil
}
