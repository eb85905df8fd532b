package editor

import (
	"context"
	"strings"

	"lx/internal/app/session"
	"lx/kb/lexiang/account"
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
	if s.shell != nil && s.shell.Sources.IsEmpty() {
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
	capture := session.Capture{Session: s.shell, MaxStream: maxOutputBytes, Die: s.Die}
	result := capture.Run(ctx, shell.Script{Text: p.Command, Stdin: strings.NewReader(p.Stdin)})
	return scriptResult{result.Status, result.Stderr, result.Stdout}, nil
}
