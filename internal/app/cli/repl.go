package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"lx/commands/command"
	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/base/home"
	"lx/internal/base/screen"
	"lx/shell"
	"lx/shell/repl"
)

// runREPL prompts a person. Only a time limit that they have set applies.
func (a *app) runREPL(ctx context.Context, timed bool) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var s *session.Session
	config := repl.Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Drafts: func() int { return s.Sources.DraftCount() }}
	config.Pause = func() func() { return s.PauseWatch() }
	if name, err := home.State("history"); err == nil {
		config.History, config.RustHistory = name, home.RustData("sh_history")
	}
	asker := &promptAsker{dir: func() string { return s.Dir() }}
	config.Ask = func(ctx context.Context, words string, stdout, stderr io.Writer) int {
		defer findDrafts(s.Sources) // The prompt counts the model's too.
		return asker.ask(ctx, words, stdout, stderr)
	}
	prompt, modelLimits := repl.New(config), a.Limits
	a.Source.DemoTransport = sharedDemo(sync.OnceValues(source.DemoServer))
	a.Confirm = prompt.Confirm
	if a.Shell = append(a.Shell, prompt.Options()...); !timed {
		a.Limits.Timeout = 0
	}
	s, err := a.openOrDemo(ctx)
	if err != nil {
		return err
	}
	asker.options = a.Options
	asker.options.Limits = modelLimits
	fmt.Fprintf(os.Stderr, "lx %s: /kb is %s. Type help for the commands, or exit.\n", version(), screen.Inert(s.Sources.Label()))
	findDrafts(s.Sources)
	status := prompt.Run(ctx, watched{s})
	fmt.Fprint(os.Stderr, s.DraftNote())
	if err := s.Close(); err != nil || status == 0 {
		return err
	}
	return command.Exit(status)
}

// openOrDemo opens the demo when no source is named and there are no credentials.
func (a *app) openOrDemo(ctx context.Context) (*session.Session, error) {
	s, err := session.Open(ctx, a.Options)
	if err != nil || !s.Sources.IsEmpty() {
		return s, err
	}
	if err := s.Close(); err != nil || len(a.Source.Spaces) > 0 {
		return nil, errors.Join(err, source.ErrNone)
	}
	note("you are not logged in, so this is the demo; run 'lx login', or pass --path DIR")
	a.Source.Demo = true
	return session.Open(ctx, a.Options)
}

// sharedDemo is one copy of the demo for the person and the model, so that the model sees what they push. It starts when it is first called.
type sharedDemo func() (http.RoundTripper, error)

func (d sharedDemo) RoundTrip(request *http.Request) (*http.Response, error) {
	server, err := d()
	if err != nil {
		return nil, err
	}
	return server.RoundTrip(request)
}

// findDrafts reads the saved drafts for the first prompt. With a new token that
// takes a remote call, which the prompt does not wait long for.
func findDrafts(sources source.Set) {
	var looking sync.WaitGroup
	for _, s := range sources {
		if s.Overlay != nil {
			looking.Go(func() { _ = s.Overlay.Drafts().Refresh() }) // The first command that reads the source reports any error.
		}
	}
	found := make(chan struct{})
	go func() {
		looking.Wait()
		close(found)
	}()
	select {
	case <-found:
	case <-time.After(300 * time.Millisecond):
	}
}

// watched is a session whose every run has the watchdog.
type watched struct{ *session.Session }

func (w watched) Run(ctx context.Context, script shell.Script) int {
	return w.RunWatched(ctx, script, die)
}
