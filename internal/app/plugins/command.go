package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"lx/commands/command"
	"lx/internal/base/screen"
)

// Command is the shell's plugin command. It can list and propose, and never add.
func (h *Host) Command() *command.Command {
	run := func(ctx context.Context, c *command.Call) error {
		switch args := c.Args; {
		case len(args) == 0 || len(args) == 1 && args[0] == "list":
			all, err := h.Library.List()
			all = slices.DeleteFunc(all, func(p Plugin) bool { return p.State == Disabled || p.State == Proposed && h.User != "" })
			return cmp.Or(err, WriteTable(c.Out, all, false))
		case args[0] != "propose" || len(args) != 3:
			return command.Usagef("use 'plugin list' or 'plugin propose WHAT REASON'; the rest is for a person, with 'lx plugin'")
		case h.ReadOnly || h.User != "":
			return errors.New("no plugin can be proposed under --write none, or on a server for many users")
		}
		p, err := h.Library.Propose(ctx, c.Args[1], c.Args[2])
		if err == nil {
			fmt.Fprintf(c.Out, "%s is proposed, and cannot be used until a person runs: lx plugin add %s\n", p.Name, command.QuoteIfNeeded(p.Origin))
		}
		return err
	}
	return &command.Command{
		Name: "plugin", Usage: "list | propose WHAT REASON", Summary: "list the real programs here, or ask for one",
		Details: "WHAT is a program's name, npm:PACKAGE or pypi:PACKAGE. Only a person can add it.\n/skills/lx-plugin/SKILL.md says how to choose.",
		New:     func() command.Program { return command.Func(run) },
	}
}

// WriteTable prints a line for each plugin. Only a person may see the host's paths, or what an agent has written.
func WriteTable(w io.Writer, all []Plugin, forPerson bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range all {
		about := strings.Join(p.CommandNames(), " ")
		if granted := p.Grants.Describe(forPerson); len(granted) > 0 {
			about += "; granted " + strings.Join(granted, ", ")
		}
		switch {
		case p.Problem != "":
			p.State, about = "invalid", p.Problem
		case p.State == Proposed && forPerson:
			about = fmt.Sprintf("%q", p.Reason)
		case p.State == Proposed:
			about = "(waiting for a person)"
		}
		if forPerson {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", screen.Inert(p.Name), p.State, screen.Inert(p.Origin), screen.Inert(about))
		} else {
			fmt.Fprintf(table, "%s\t%s\t%s\n", p.Name, p.State, about)
		}
	}
	return table.Flush()
}
