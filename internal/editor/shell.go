package editor

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"lx/internal/session"
	"lx/shell"
)

// maxOutputBytes bounds each stream of a script, which is held whole for the reply.
const maxOutputBytes = 16 << 20

// exec runs a script in a shell that lasts, with its directory and variables, until the login changes.
func (s *Server) exec(ctx context.Context, p params) (_ any, err error) {
	if s.shell == nil {
		if s.shell, err = session.Open(ctx, s.Options); err != nil {
			return nil, err
		}
	}
	run, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &capture{stop: stop}, &capture{stop: stop}
	unwatch := s.shell.Watch(s.Kill)
	status := s.shell.Run(run, shell.Script{Text: p.text("command"), Stdin: strings.NewReader(p.text("stdin")), Stdout: stdout, Stderr: stderr})
	unwatch()
	notes := s.shell.DraftNote()
	if stdout.full || stderr.full {
		status, notes = max(status, 1), notes+fmt.Sprintf("lx: the script was stopped at the limit of %d MiB of output\n", maxOutputBytes>>20)
	}
	return object{"stdout": stdout.text.String(), "stderr": stderr.text.String() + notes, "exitCode": status}, nil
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
