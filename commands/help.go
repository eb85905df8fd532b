package commands

import (
	"context"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/pages"
)

// Help is the help command for a shell whose commands list returns.
func Help(list func() []*command.Command) *command.Command {
	run := func(_ context.Context, c *command.Call) error {
		all := list()
		if len(c.Args) == 0 {
			printOverview(c.Out, all)
		}
		for _, name := range c.Args {
			i := slices.IndexFunc(all, func(cmd *command.Command) bool { return cmd.Name == name || slices.Contains(cmd.Aliases, name) })
			if i < 0 {
				c.Failf("no help topics match %s; try 'help'", command.Quote(name))
				continue
			}
			c.Out.Print(all[i].Help())
		}
		return nil
	}
	return &command.Command{
		Name: "help", Usage: "[COMMAND]...", Summary: "list the commands, or describe some",
		New: func() command.Program { return command.Func(run) },
	}
}

func printOverview(out *command.Output, all []*command.Command) {
	out.Println("This is bash over a virtual file system: the knowledge base is /kb, and /tmp is memory.")
	out.Println("Besides bash's own builtins there are these commands. 'help NAME' gives the flags.")
	isForPages := func(cmd *command.Command) bool {
		return cmd.Name == "git" || slices.ContainsFunc(pages.Commands, func(own *command.Command) bool { return own.Name == cmd.Name })
	}
	printGroup(out, "For pages:", slices.DeleteFunc(slices.Clone(all), func(cmd *command.Command) bool { return !isForPages(cmd) }))
	printGroup(out, "For any file or text:", slices.DeleteFunc(slices.Clone(all), isForPages))
}

func printGroup(out *command.Output, title string, group []*command.Command) {
	out.Println("\n" + title)
	for _, cmd := range group {
		out.Printf("  %-10s %s", cmd.Name, cmd.Summary)
		if len(cmd.Aliases) > 0 {
			out.Printf(" (also %s)", strings.Join(cmd.Aliases, ", "))
		}
		out.Byte('\n')
	}
}
