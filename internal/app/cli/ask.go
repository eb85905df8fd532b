package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lx/commands/command"
	"lx/internal/app/ask"
	"lx/internal/app/ask/chat"
	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/serve/agent"
)

// asking is what the flags of ask say, on the command line or at the prompt.
type asking struct {
	caps        ask.Caps
	wait        time.Duration
	write       source.Write
	json, fresh bool
	session     string
	// dir is the person's working directory at the prompt, and unnamed the conversation that they have with no session.
	dir     string
	unnamed *ask.Conversation
}

// askWrite is --write without push.
type askWrite struct{ *source.Write }

func (askWrite) Type() string      { return "none|draft" }
func (askWrite) Choices() []string { return []string{"none", "draft"} }

func (w askWrite) Set(name string) error {
	if w.Write.Set(name) != nil || *w.Write == source.WritePush {
		return usageError("use none or draft; a model never pushes")
	}
	return nil
}

func (o *asking) flags(flags *pflag.FlagSet) {
	o.caps.Time, o.caps.Output, o.wait = 10*time.Minute, agent.DefaultBudget, 2*time.Minute
	flags.Var(askWrite{&o.write}, "write", "what the model may change: nothing, or drafts")
	flags.BoolVar(&o.json, "json", false, "print each event as a line of JSON")
	flags.StringVar(&o.session, "session", "", "carry on the conversation `NAME` (or "+sessionVariable+")")
	flags.BoolVar(&o.fresh, "new", false, "forget the conversation so far")
	flags.IntVar(&o.caps.Steps, "max-steps", 30, "the most commands that the model runs")
	flags.IntVar(&o.caps.Tokens, "max-tokens", 500_000, "the most tokens that all the requests send and receive")
	flags.Var(duration{&o.caps.Time}, "max-time", "time for the whole answer; 0 is no limit")
	flags.Var(duration{&o.wait}, "max-wait", "how long the model's server may be silent; 0 is no limit")
	flags.Var(size[int]{&o.caps.Output}, "max-output", "how much of a command's output the model is shown")
}

func (a *app) askCommand() *cobra.Command {
	var how asking
	cmd := &cobra.Command{
		Use:   "ask [flags] QUESTION",
		Short: "Have your own model answer from the knowledge base, with checked citations",
		Long: `Have your own model answer from the knowledge base, with checked citations.

The model's one tool is the sealed shell, and what it reads there is sent to its
server. LX_CHAT_MODEL names it, LX_CHAT_KEY is your key, and LX_CHAT_URL is any
server with OpenAI's API; or set LX_CHAT_PROVIDER to openai or anthropic.

A QUESTION that starts with /NAME calls that skill, and - reads it from standard
input. The steps go to standard error, and the answer to standard output.`,
		Example: `  lx ask --demo 'How do I roll back a release?'
  lx ask --session leave --write draft 'Raise the carry-over to ten days'`,
		RunE: interruptibly(func(cmd *cobra.Command, args []string) error {
			question := strings.Join(args, " ")
			if question == "-" {
				text, err := readText("-")
				if err != nil {
					return err
				}
				question = string(text)
			}
			if err := how.check(question); err != nil {
				return err
			}
			if status := how.run(cmd.Context(), a.Options, question, os.Stdout, os.Stderr); status != 0 {
				return command.Exit(status)
			}
			return nil
		}),
	}
	how.flags(cmd.Flags())
	a.sourceFlags(cmd.Flags())
	scripts := pflag.NewFlagSet("", pflag.ContinueOnError)
	a.scriptFlags(scripts)
	cmd.Flags().AddFlagSet(scripts) // This leaves out their --write, as there is one.
	return cmd
}

func (o *asking) check(question string) error {
	if strings.TrimSpace(question) == "" {
		return usageError("ask needs a question")
	} else if o.caps.Steps < 1 || o.caps.Tokens < 1 {
		return usageError("--max-steps and --max-tokens must be at least 1")
	}
	if o.session = cmp.Or(o.session, os.Getenv(sessionVariable)); o.session != "" {
		if err := agent.CheckName(o.session); err != nil {
			return usageError("--session " + err.Error())
		}
	}
	return nil
}

// run shows one turn, and returns the exit status. Whoever asked for JSON gets it, even if the turn could not start.
func (o *asking) run(ctx context.Context, options session.Options, question string, stdout, stderr io.Writer) int {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	show := (&ask.Printer{Stdout: stdout, Stderr: stderr, Terminal: terminal()}).Print
	if o.json {
		show = func(event ask.Event) error { return ask.WriteJSON(stdout, event) }
	}
	var lost error
	emit := func(event ask.Event) {
		if lost = cmp.Or(lost, show(event)); lost != nil {
			stop() // Nobody is reading, and each request costs money.
		}
	}
	options.Source.Write = o.write
	config := ask.Config{Caps: o.caps, Session: options, Describe: agent.Describe, Name: o.session, Dir: o.dir, Emit: emit}
	config.Die = func(result session.Result) {
		_ = show(ask.End{Reason: "error", Message: "a command of the model's has passed a limit, and could not be stopped", Status: result.Status})
		os.Exit(result.Status)
	}
	end, err := o.turn(ctx, config, question, stderr)
	if err != nil {
		failed := ask.EndOf(err)
		end.Reason, end.Message, end.Status = failed.Reason, failed.Message, failed.Status
	}
	if lost == nil {
		emit(end)
	}
	if lost != nil {
		fmt.Fprintln(stderr, "lx: the answer cannot be written:", lost)
		return statusFailure
	}
	return end.Status
}

// turn asks in the session's conversation, which no other process has meanwhile.
func (o *asking) turn(ctx context.Context, config ask.Config, question string, notes io.Writer) (end ask.End, err error) {
	settings, err := chat.UserSettings()
	if err != nil {
		return end, err
	}
	if config.Model, err = chat.New(settings, o.wait); err != nil {
		return end, err
	}
	conversation := cmp.Or(o.unnamed, new(ask.Conversation))
	if o.session == "" {
		if o.fresh {
			*conversation = ask.Conversation{}
		}
		return ask.Ask(ctx, config, conversation, question), nil
	}
	store, err := config.Session.Source.State.OrHome()
	if err != nil {
		return end, err
	}
	store = store.Sub("conversations").Sub(o.session)
	unlock, err := agent.AwaitTurn(ctx, store, config.Session.Limits.Timeout, notes)
	if err != nil {
		return end, err
	}
	defer unlock()
	store.Tidy(time.Now()) // A call may have been killed while it saved.
	if conversation = new(ask.Conversation); !o.fresh {
		if conversation, err = ask.Load(store); err != nil {
			return end, err
		}
	}
	if end = ask.Ask(ctx, config, conversation, question); len(conversation.Messages) == 0 && end.Status != 0 {
		return end, nil // A question that never reached the model must not cost the old conversation.
	}
	return end, conversation.Save(store)
}
