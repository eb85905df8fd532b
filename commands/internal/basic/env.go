package basic

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/vfs"
)

var envCommand = command.Command{
	Name: "env", Usage: "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]", Summary: "run a command with other variables, or print them",
	Failure: statusCannotStart, New: command.New[env],
}

var printenvCommand = command.Command{
	Name: "printenv", Usage: "[OPTION]... [NAME]...", Summary: "print exported variables",
	UsageFailure: statusMisuse, New: command.New[printenv],
}

// environment lists the exported variables as NAME=VALUE, sorted.
func environment(c *command.Call) []string {
	pairs := []string{}
	for name, value := range c.Env.All() {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

type printenv struct{ terminator byte }

func (p *printenv) Flags(set *option.Set) {
	p.terminator, set.StopAtOperand = '\n', true
	option.Choice(set, &p.terminator, 0, "-0, --null", "end each line with NUL")
}

func (p *printenv) print(out *command.Output, lines ...string) {
	for _, line := range lines {
		out.Print(line)
		out.Byte(p.terminator)
	}
}

func (p *printenv) Run(_ context.Context, c *command.Call) error {
	if len(c.Args) == 0 {
		p.print(c.Out, environment(c)...)
	}
	for _, name := range c.Args {
		if value, ok := c.Env.Lookup(name); ok {
			p.print(c.Out, value)
		} else {
			c.Status = 1
		}
	}
	return nil
}

type env struct {
	printenv
	empty        bool
	unset, words []string
	dir          string
}

func (e *env) Flags(set *option.Set) {
	e.printenv.Flags(set)
	set.Bool(&e.empty, "-i, --ignore-environment", "start with no variables")
	set.Strings(&e.unset, "-u, --unset=NAME", "remove a variable")
	set.String(&e.dir, "-C, --chdir=DIR", "run in DIR")
	set.Value("-S, --split-string=S", "split S into arguments at blanks", func(value string) error {
		if strings.ContainsAny(value, `'"\$#`) {
			return errors.New("-S takes plain words only: pass quoted arguments one by one")
		}
		e.words = append(e.words, strings.Fields(value)...)
		return nil
	})
}

func (e *env) Run(ctx context.Context, c *command.Call) error {
	args, pairs := append(e.words, c.Args...), environment(c)
	if len(args) > 0 && args[0] == "-" {
		args, e.empty = args[1:], true
	}
	pairs = slices.DeleteFunc(pairs, func(pair string) bool { return e.empty || slices.Contains(e.unset, variableName(pair)) })
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		if i := slices.IndexFunc(pairs, func(pair string) bool { return variableName(pair) == variableName(args[0]) }); i >= 0 {
			pairs[i] = args[0]
		} else {
			pairs = append(pairs, args[0])
		}
	}
	switch {
	case len(args) == 0 && e.dir != "":
		return command.Usagef("must specify command with --chdir (-C)")
	case len(args) == 0:
		e.print(c.Out, pairs...)
		return nil
	case e.terminator == 0:
		return command.Usagef("cannot specify --null (-0) with command")
	}
	if e.dir != "" {
		if _, err := c.FS.Stat(e.dir + "/."); err != nil {
			return fmt.Errorf("cannot change directory to %s: %s", command.Quote(e.dir), vfs.Reason(err))
		}
	}
	status, err := c.Exec(ctx, command.Child{Args: args, Env: pairs, Dir: e.dir})
	if err != nil {
		c.Warnf("%s: %v", filter.Quote(args[0]), err)
	}
	return command.Exit(status)
}

func variableName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return name
}
