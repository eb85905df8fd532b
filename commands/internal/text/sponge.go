package text

import (
	"context"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var spongeCommand = command.Command{Name: "sponge", Usage: "[-a] [FILE]", Summary: "read all of standard input, and only then write it to a file", New: command.New[sponge]}

type sponge struct{ mode int }

func (s *sponge) Flags(set *option.Set) {
	s.mode = filter.Replace
	option.Choice(set, &s.mode, filter.Append, "-a", "add to the file")
}

func (s *sponge) Run(ctx context.Context, c *command.Call) error {
	if err := filter.Operands(c.Args, 0, 1); err != nil {
		return err
	}
	data, err := filter.ReadAll(c, "-")
	if err != nil {
		return err
	}
	return filter.Save(ctx, c, filter.Operand(c.Args, 0, ""), s.mode, data)
}
