package skills

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lx/commands/command"
)

// Command is the shell's skill command. It can list and propose, and never approve.
func (l *Library) Command(mayPropose bool) *command.Command {
	run := func(_ context.Context, c *command.Call) error {
		switch args := c.Args; {
		case len(args) == 0 || len(args) == 1 && args[0] == "list":
			all, err := l.List()
			// A pending description is an agent's text, which no other may read before a person has.
			for i := range all {
				if all[i].State == Pending {
					all[i].Description = "(waiting for approval)"
				}
			}
			return errors.Join(err, WriteTable(c.Out, slices.DeleteFunc(all, func(s Skill) bool { return s.State == Disabled || s.Problem != "" })))
		case args[0] != "propose" || len(args) > 2:
			return command.Usagef("use 'skill list' or 'skill propose [FILE]', and read skills in %s; the rest is for a person, with 'lx skill'", MountPoint)
		case !mayPropose:
			return errors.New("no skill can be proposed under --write none, or on a server for many users")
		}
		return l.proposeFrom(c, append(c.Args, "-")[1])
	}
	return &command.Command{
		Name: "skill", Usage: "list | propose [FILE]", Summary: "list the skills in /skills, or propose a new one",
		Details: "FILE, or standard input, is a SKILL.md: front matter with a name and a description,\nthen the instructions. It stays pending until a person runs 'lx skill approve NAME'.",
		New:     func() command.Program { return command.Func(run) },
	}
}

func (l *Library) proposeFrom(c *command.Call, name string) error {
	text, err := c.ReadAll(name)
	if err != nil {
		c.Failf("%s: %v", name, err)
		return nil
	}
	skill, err := l.Propose(text)
	if err == nil {
		fmt.Fprintf(c.Out, "%[1]s is pending until a person runs 'lx skill approve %[1]s'\n", skill.Name)
	}
	return err
}
