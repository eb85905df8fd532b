package repl

import (
	"context"
	"io"
	"slices"
	"strconv"
	"sync"

	"lx/commands"
	"lx/commands/command"
	"lx/commands/option"
)

// commands are those that only a prompt has, and those that it makes page their output.
func (r *REPL) commands() []*command.Command {
	own := []*command.Command{
		{Name: "clear", Summary: "clear the screen", New: func() command.Program { return command.Func(r.clear) }},
		{Name: "history", Usage: "[COUNT]", Summary: "list the commands that were typed", New: func() command.Program { return command.Func(r.listHistory) }},
	}
	if r.config.Ask != nil {
		own = append(own, askCommand())
	}
	help := commands.Help(func() []*command.Command { return r.shell.Commands() })
	for _, cmd := range append(commands.All(), help) {
		if cmd.Name == "edit" {
			own = append(own, r.editorCommands(cmd)...)
		} else if slices.Contains([]string{"bat", "help", "less", "more"}, cmd.Name) {
			pages := *cmd
			pages.Parsing, pages.New = command.Verbatim, func() command.Program { return paged{r, cmd} }
			own = append(own, &pages)
		}
	}
	return own
}

func (r *REPL) clear(_ context.Context, c *command.Call) (err error) {
	if c.Terminal.Attached && isCapable(r.config.Stdout) {
		_, err = r.config.Stdout.WriteString(clearScreen)
		r.display.midLine.Store(false)
	}
	return err
}

func (r *REPL) listHistory(_ context.Context, c *command.Call) error {
	entries, first := r.history.entries, 0
	if len(c.Args) > 0 {
		count, err := strconv.Atoi(c.Args[0])
		if err != nil {
			return command.Usagef("%s: numeric argument required", c.Args[0])
		}
		first = max(0, len(entries)-count)
	}
	for i := first; i < len(entries); i++ {
		c.Out.Printf("%5d  %s\n", i+1, entries[i])
	}
	return nil
}

// paged runs a command, and shows its output in the pager if that goes to the terminal.
type paged struct {
	repl  *REPL
	inner *command.Command
}

// Flags declares the inner command's, for help and completion. Only that command parses them.
func (p paged) Flags(set *option.Set) { p.inner.New().Flags(set) }

func (p paged) Run(ctx context.Context, c *command.Call) error {
	args := append([]string{c.Name}, c.Args...)
	declined := p.inner.Name == "bat" && slices.ContainsFunc(c.Args, func(arg string) bool {
		return slices.Contains([]string{"-P", "-pp", "--no-paging", "--paging=never"}, arg)
	})
	if declined || !c.Terminal.Attached || !isCapable(p.repl.config.Stdout) {
		return command.Exit(p.inner.Invoke(ctx, c.Process, args))
	}
	innerCtx, stop := context.WithCancel(ctx)
	output, input := io.Pipe()
	process, status := c.Process, 0
	process.Stdout = input
	var running sync.WaitGroup
	running.Go(func() {
		status = p.inner.Invoke(innerCtx, process, args)
		input.Close()
	})
	finish := sync.OnceFunc(func() {
		stop()
		output.Close()
		running.Wait()
	})
	defer finish()
	err := p.repl.page(innerCtx, c, output)
	if finish(); err != nil || status == command.StatusTerminated {
		return err // To quit before the end is no failure.
	}
	return command.Exit(status)
}
