// Package command is what a built-in command is made of.
//
// A command is a struct that holds its flags, and a Run method:
//
//	var Rev = command.Command{Name: "rev", Usage: "[FILE]...", Summary: "reverse each line", New: command.New[rev]}
//
//	type rev struct{ zero bool }
//
//	func (r *rev) Flags(set *option.Set) { set.Bool(&r.zero, "-0, --zero", "lines end with NUL") }
//
//	func (r *rev) Run(ctx context.Context, c *command.Call) error {
//		for in := range c.Inputs(c.Args) {
//			for line := range in.Lines('\n') { c.Out.Line(reversed(line)) }
//		}
//		return nil
//	}
//
// It touches nothing but its [Call]: no host file, process, variable or socket.
package command

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"lx/commands/option"
	"lx/vfs"
)

// Program is one run of a command: its flags, then its work.
type Program interface {
	// Flags sets the defaults and declares the flags.
	Flags(set *option.Set)
	// Run does the work. An error is printed as "NAME: error" and gives the
	// command's Failure status, unless it is an [Exit].
	Run(ctx context.Context, c *Call) error
}

// Preparer is a Program that rewrites its arguments before they are parsed,
// for forms that getopt cannot read, such as tail +3.
type Preparer interface {
	Prepare(args []string) []string
}

// New makes a Program from the zero value of its struct.
func New[T any, P interface {
	*T
	Program
}]() Program {
	return P(new(T))
}

// Func is a Program with no flags.
type Func func(ctx context.Context, c *Call) error

// Flags declares none.
func (Func) Flags(*option.Set) {}

// Run calls f.
func (f Func) Run(ctx context.Context, c *Call) error { return f(ctx, c) }

// Parsing says who reads a command's arguments.
type Parsing uint8

// The kinds of Parsing.
const (
	// Getopt parses the declared flags, --help and --version, and leaves the operands in Call.Args.
	Getopt Parsing = iota
	// OwnGrammar answers a lone --help and leaves all else in Call.Args, as find
	// and expr need. Declared flags are only listed.
	OwnGrammar
	// Verbatim does not even answer --help, as bash's echo and test do not.
	Verbatim
)

// Command describes a built-in command.
type Command struct {
	Name string
	// Aliases are other names for it. Call.Name says which was typed.
	Aliases []string
	// Usage follows the name in the synopsis.
	Usage string
	// Summary is one line in lower case, with no full stop.
	Summary string
	// Details ends --help: what the flags alone do not say.
	Details string
	// Failure is the status for trouble; 0 means 1.
	Failure int
	// UsageFailure is the status for a bad command line; 0 means Failure.
	UsageFailure int
	Parsing      Parsing
	New          func() Program
	// Subcommands, unless nil, lists them for completion, each named as in "git add".
	Subcommands func() []*Command
}

// Flags returns the command's declared flags.
func (cmd *Command) Flags() *option.Set {
	set := new(option.Set)
	cmd.New().Flags(set)
	return set
}

// Help is the text of --help.
func (cmd *Command) Help() string {
	text := strings.TrimSpace("Usage: "+cmd.Name+" "+cmd.Usage) + "\n" + strings.ToUpper(cmd.Summary[:1]) + cmd.Summary[1:] + ".\n"
	for _, part := range []string{cmd.Flags().Help(), cmd.Details} {
		if part != "" {
			text += "\n" + strings.TrimRight(part, "\n") + "\n"
		}
	}
	return text
}

// Exit is an error that ends a command with a status and prints nothing. Exit(0) is success.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Usagef is an error about the command line. It is followed by a pointer to --help.
func Usagef(format string, args ...any) error {
	return &option.Error{Message: fmt.Sprintf(format, args...)}
}

// The statuses of a process that a signal has ended.
const (
	StatusBrokenPipe = 141
	StatusTerminated = 143
)

// Invoke runs the command as args[0] and returns its exit status. A panic in it
// becomes an error message. When ctx ends it returns StatusTerminated and
// prints nothing, since whoever ended it knows why.
func (cmd *Command) Invoke(ctx context.Context, process Process, args []string) (status int) {
	c := &Call{Process: process, Name: args[0], ctx: ctx, failure: max(cmd.Failure, 1)}
	c.Out = NewOutput(ctx, process.Stdout)
	defer func() {
		if value := recover(); value != nil {
			status = c.died(value)
		}
		c.release()
	}()
	program, err := cmd.parse(c, args[1:])
	misused := err != nil
	if program != nil {
		err = program.Run(ctx, c)
	}
	c.Out.Flush()
	if ctx.Err() != nil {
		return StatusTerminated
	}
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	if err == nil {
		return c.Status
	}
	c.Failf("%v", err)
	if usage, ok := errors.AsType[*option.Error](err); ok {
		misused = true
		fmt.Fprintf(c.Stderr, "Try '%s --help' for more information.\n", c.Name)
		if usage.Hint != "" {
			c.Note("%s", usage.Hint)
		}
	}
	if misused && cmd.UsageFailure != 0 {
		return cmd.UsageFailure
	}
	return c.failure
}

var sets = sync.Pool{New: func() any { return new(option.Set) }}

// parse returns the program to run, or nil when the command line is wrong or only asks for help.
func (cmd *Command) parse(c *Call, args []string) (Program, error) {
	program, set := cmd.New(), sets.Get().(*option.Set)
	defer func() {
		set.Reset()
		sets.Put(set)
	}()
	program.Flags(set)
	if preparer, ok := program.(Preparer); ok {
		args = preparer.Prepare(args)
	}
	answer := func(text string) error {
		c.Out.Print(text)
		return Exit(0)
	}
	var err error
	switch c.Args = args; {
	case cmd.Parsing == Getopt:
		set.Value("--help", "", func(string) error { return answer(cmd.Help()) })
		set.Value("--version", "", func(string) error { return answer(cmd.Name + " (built into lx)\n") })
		c.Args, err = set.Parse(args)
	case cmd.Parsing == OwnGrammar && len(args) == 1 && args[0] == "--help":
		err = answer(cmd.Help())
	}
	if err != nil {
		return nil, err
	}
	return program, nil
}

// died reports why a command was cut short, and returns its status.
func (c *Call) died(value any) int {
	stop, ok := value.(abort)
	switch {
	case c.ctx.Err() != nil:
		return StatusTerminated
	case !ok:
		fmt.Fprintf(c.Stderr, "%s: internal error: %v\n", c.Name, value)
	case stop.err == nil: // It has been reported.
	case IsBrokenPipe(stop.err):
		return StatusBrokenPipe
	default:
		_ = c.Out.drain() // The abort is the failure to report.
		fmt.Fprintf(c.Stderr, "%s: %s%s\n", c.Name, stop.doing, vfs.Reason(stop.err))
	}
	return c.failure
}
