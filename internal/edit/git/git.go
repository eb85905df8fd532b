// Package git gives the verbs of git that people and agents know to the changes
// of a knowledge base: in the shell as the command git, and on the host as lx git.
//
// There is no repository behind them. The "commits" are pushes, and there is no
// index: a push sends every change but the new files that have not been added.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/app/source"
	"lx/internal/base/nearest"
	"lx/internal/edit/push"
)

// MountPoint is where the command finds the sources in the shell's file system.
const MountPoint = "/kb"

const (
	statusFatal = 128
	statusUsage = 129
)

// Options says what the command acts on, and what it may do.
type Options struct {
	// Roots has the sources, in the order of their directories.
	Roots []Root
	Write source.Write
	// Host lets the verbs act on every author's changes. A script's touch only its own, and those that it names.
	Host bool
	// Confirm, unless nil, is asked before each push, and its yes stands in for WritePush.
	Confirm func(ctx context.Context, question string) bool
	// OnPush, unless nil, is told of each change that a source takes.
	OnPush func(push.Outcome)
}

// Workspace is what a verb acts on in one source.
type Workspace struct {
	*push.Repo
	// Remote says where a push goes.
	Remote string
	// Refusal, unless nil, is why there can be no push or pull.
	Refusal error
	// folder is nil except in a worktree.
	folder *folder
	// AfterPush is a remark for a push that has sent something.
	AfterPush string
	// Close, unless nil, ends the run.
	Close func() error
}

// action is the flags and work of one verb.
type action interface {
	flags(*option.Set)
	run(*span) error
}

type verb struct {
	name, usage, summary string
	// writes says that the verb can change the tree.
	writes bool
	new    func() action
}

func fresh[T any, P interface {
	*T
	action
}]() action {
	return P(new(T))
}

func verbs() []verb {
	return []verb{
		{"status", "[OPTION]... [PATH]...", "list the changes that are not pushed", false, fresh[status]},
		{"diff", "[OPTION]... [PUSH [PUSH]] [PATH]...", "show what a push would send", false, fresh[diff]},
		{"add", "[OPTION]... PATH...", "let a push send new files", true, fresh[add]},
		{"restore", "[OPTION]... PATH... | --source=REF [PATH]...", "discard changes, or bring discarded ones back", true, fresh[restore]},
		{"checkout", "[OPTION]... [--] PATH...", "discard changes, or pick a side of a conflict", true, fresh[checkout]},
		{"reset", "[OPTION]... [PATH]...", "undo add and commit; with --hard, discard every change", true, fresh[reset]},
		{"clean", "-f|-n [-d] [PATH]...", "remove untracked files", true, fresh[clean]},
		{"rm", "[OPTION]... PATH...", "delete files at the next push", true, fresh[remove]},
		{"mv", "[OPTION]... SOURCE... DESTINATION", "move or rename files at the next push, and keep the links to and from them", true, fresh[move]},
		{"commit", "-m MESSAGE", "give the next push a message", true, fresh[commit]},
		{"push", "[OPTION]... [PATH]...", "send the changes, merged with what others have changed", true, fresh[send]},
		{"pull", "[OPTION]... [PATH]...", "bring in what others have changed, and mark conflicts", true, fresh[pull]},
		{"log", "[OPTION]... [PUSH] [PATH]...", "list the pushes made from here", false, fresh[log]},
		{"show", "[OPTION]... [PUSH|REF] [PATH]... | HEAD:PATH | REF:PATH", "show a push, what was discarded, or a file without its changes", false, fresh[show]},
		{"reflog", "[OPTION]... [PATH]...", "list what was discarded in the last 30 days", false, fresh[reflog]},
		{"revert", "[OPTION]... PUSH...", "make the changes that undo a push", true, fresh[revert]},
		{"remote", "[-v]", "say where a push goes", false, fresh[remote]},
	}
}

// program runs an action as a command.
type program struct {
	action
	verb    verb
	options *Options
}

func (p program) Flags(set *option.Set) { p.flags(set) }

func (p program) Run(ctx context.Context, c *command.Call) (err error) {
	if p.verb.writes && p.options.Write == source.WriteNone {
		return errors.New("/kb is read-only, because lx was started with --write none")
	}
	s := newSpan(ctx, c, p.options, p.verb.writes)
	defer func() { err = p.options.hidden(cmp.Or(err, s.close())) }()
	if !s.several() {
		if err := s.runs[0].open(); err != nil {
			return err
		}
	}
	return p.run(s)
}

// Verb returns one verb as a command, or nil if there is none of that name.
func Verb(name string, options *Options) *command.Command {
	all := verbs()
	i := slices.IndexFunc(all, func(v verb) bool { return v.name == name })
	if i < 0 {
		return nil
	}
	v := all[i]
	return &command.Command{
		Name: "git " + name, Usage: v.usage, Summary: v.summary, UsageFailure: statusUsage,
		New: func() command.Program { return program{v.new(), v, options} },
	}
}

// Overview lists the verbs.
func Overview() string {
	var text strings.Builder
	for _, v := range verbs() {
		fmt.Fprintf(&text, "  %-9s %s\n", v.name, v.summary)
	}
	return text.String()
}

// Command returns the shell's git.
func Command(options Options) *command.Command {
	return &command.Command{
		Name: "git", Usage: "[-C DIR] VERB [ARG]...", Summary: "review, discard and push the edits made under /kb",
		Subcommands: func() (all []*command.Command) {
			for _, v := range verbs() {
				all = append(all, Verb(v.name, &options))
			}
			return all
		},
		Details: Overview() + "\n'git VERB --help' lists the flags of one.", Parsing: command.OwnGrammar, UsageFailure: statusUsage,
		New: func() command.Program {
			return command.Func(func(ctx context.Context, c *command.Call) error { return dispatch(ctx, c, &options) })
		},
	}
}

func dispatch(ctx context.Context, c *command.Call, options *Options) error {
	process, instead := c.Process, ""
	set := option.Set{StopAtOperand: true}
	set.Value("-C DIR", "", func(dir string) error {
		process.FS = process.FS.WithDir(process.FS.Abs(dir))
		return nil
	})
	set.Ignore("-c SETTING", "")
	set.Ignore("-P, --no-pager, --no-optional-locks, --paginate", "")
	option.Choice(&set, &instead, "version", "-v, --version", "")
	option.Choice(&set, &instead, "help", "-h, --help", "")
	args, err := set.Parse(c.Args)
	if instead != "" {
		args = append([]string{instead}, args...)
	}
	switch {
	case err != nil:
		return err
	case len(args) == 0 || len(args) == 1 && args[0] == "help":
		c.Out.Print(Command(*options).Help())
		return nil
	case args[0] == "version":
		c.Out.Println("git (built into lx)")
		return nil
	case args[0] == "help":
		args = []string{args[1], "--help"}
	}
	cmd := Verb(args[0], options)
	if cmd == nil {
		return unknownVerb(c, args[0])
	}
	return command.Exit(cmd.Invoke(ctx, process, append([]string{cmd.Name}, args[1:]...)))
}

func unknownVerb(c *command.Call, name string) error {
	var names []string
	for _, v := range verbs() {
		names = append(names, v.name)
	}
	advice := "there are no branches, stashes or tags here, only changes and pushes"
	switch name {
	case "grep":
		advice = "use grep -r or rg"
	case "ls-files":
		advice = "use find or rg --files"
	case "blame", "annotate":
		advice = "the source's own history is not available, but meta says when a page was edited"
	case "config":
		advice = "nothing needs setting: a push is made as the user who is logged in"
	case "apply":
		advice = "use patch -p1"
	case "fetch", "merge", "rebase":
		advice = "use 'git pull'"
	case "clone", "init":
		advice = MountPoint + " is ready to edit; 'lx git clone', on the host, makes a real folder"
	default:
		if near, ok := nearest.Name(name, names); ok {
			advice = fmt.Sprintf("did you mean '%s'?", near)
		}
	}
	return fmt.Errorf("%s is not a verb of this git; %s\nThe verbs are %s.", command.Quote(name), advice, strings.Join(names, ", "))
}

// verb is the name of the verb that runs.
func (s *span) verb() string { return strings.TrimPrefix(s.Name, "git ") }

// fatal ends a verb as git does.
func (s *span) fatal(format string, args ...any) error {
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			args[i] = s.options.hidden(err)
		}
	}
	s.Warnf(format, args...)
	return command.Exit(statusFatal)
}

type remote struct{ verbose bool }

func (v *remote) flags(set *option.Set) { set.Bool(&v.verbose, "-v, --verbose", "say what it is") }

func (v *remote) run(s *span) error {
	if len(s.Args) > 0 {
		return errors.New("the source is chosen when lx starts, and cannot be changed here")
	}
	return s.each(nil, func(r *run) error {
		name := cmp.Or(strings.TrimPrefix(r.root.Dir, "/"), "origin")
		if v.verbose {
			r.Out.Printf("%s\t%s (fetch)\n%[1]s\t%[2]s (push)\n", name, r.Remote)
		} else {
			r.Out.Println(name)
		}
		return nil
	})
}
