package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"lx/commands/command"
	"lx/internal/app/session"
	"lx/internal/serve/agent"
	"lx/shell"
	"lx/vfs/draft"
)

// oneShot is how lx sh gives a script's output, and what it keeps for the next call.
type oneShot struct {
	json    bool
	budget  int
	session string
}

func (o *oneShot) flags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.json, "json", false, "print stdout, stderr and the status as one JSON object")
	flags.Var(size[int]{&o.budget}, "max-output", "with --json, cut the output at this size; with --session the rest is kept in /tmp")
	flags.Lookup("max-output").DefValue = "0"
	flags.StringVar(&o.session, "session", "", "write drafts as `NAME`, and keep the directory, variables, functions and /tmp for its next call (or "+sessionVariable+")")
}

// sessionVariable names the session where no flag does.
const sessionVariable = "LX_SESSION"

// authorContext makes the session that the environment names, if any, the author of this process's drafts.
func authorContext() (context.Context, error) {
	name := os.Getenv(sessionVariable)
	if name == "" {
		return context.Background(), nil
	}
	if err := agent.CheckName(name); err != nil {
		return nil, fmt.Errorf("%s %w", sessionVariable, err)
	}
	return draft.WithAuthor(context.Background(), draft.Author(name)), nil
}

// runScript runs a script that is not typed at a prompt.
func (a *app) runScript(ctx context.Context, script shell.Script, how oneShot) error {
	if how.budget > 0 && !how.json {
		return usageError("--max-output needs --json")
	}
	how.session = cmp.Or(how.session, os.Getenv(sessionVariable))
	ctx, stop := interruptible(ctx)
	defer stop()
	result, err := a.runInSession(ctx, script, how)
	if how.json {
		// Whoever asked for JSON gets it, even if the script could not start.
		if err != nil {
			result.Remark("%v", err)
			result.Status = max(result.Status, statusFailure)
		}
		err = printResult(result)
	}
	if err != nil || result.Status == 0 {
		return err
	}
	return command.Exit(result.Status)
}

func (a *app) runInSession(ctx context.Context, script shell.Script, how oneShot) (result session.Result, err error) {
	s, err := session.Open(ctx, a.Options)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if how.session == "" {
		return runOnce(ctx, s, script, how, ""), nil
	}
	ctx = draft.WithAuthor(ctx, draft.Author(how.session))
	stored, err := agent.OpenStored(ctx, a.Source.State, how.session, a.Limits.Timeout, os.Stderr)
	if err != nil {
		return result, err
	}
	defer stored.Close()
	note, err := stored.Restore(ctx, s.Shell)
	if err != nil {
		return result, err
	}
	result = runOnce(ctx, s, script, how, note)
	return result, stored.Save(ctx, s.Shell)
}

// runOnce puts note before the script's errors. Without --json, the result has only the status.
func runOnce(ctx context.Context, s *session.Session, script shell.Script, how oneShot, note string) session.Result {
	if how.json {
		result := session.Capture{Session: s, Budget: how.budget, Lasting: how.session != "", Die: dieWithResult}.Run(ctx, script)
		result.Stderr = note + result.Stderr
		return result
	}
	if note != "" {
		fmt.Fprint(os.Stderr, note)
	}
	status := s.RunWatched(ctx, script, die)
	fmt.Fprint(os.Stderr, s.DraftNote())
	return session.Result{Status: status}
}

func printResult(result session.Result) error {
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	return out.Encode(result)
}

func dieWithResult(result session.Result) {
	_ = printResult(result) // The status says enough.
	os.Exit(result.Status)
}
