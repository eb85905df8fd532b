// Package files holds the commands that make, copy, move and remove files.
package files

import (
	"context"
	"errors"

	"lx/commands/command"
)

// Commands lists this package's commands.
var Commands = []*command.Command{
	&chmodCommand, &cpCommand, &lnCommand, &mkdirCommand, &mktempCommand,
	&mvCommand, &rmCommand, &rmdirCommand, &touchCommand, &truncateCommand, &unlinkCommand,
}

var lnCommand = command.Command{
	Name: "ln", Summary: "always fail: links cannot be made here, so use cp", Parsing: command.OwnGrammar,
	New: func() command.Program {
		return command.Func(func(context.Context, *command.Call) error {
			return errors.New("links cannot be made here: use cp for a copy, or keep the path in a variable")
		})
	},
}

func errMissingOperand() error { return command.Usagef("missing operand") }
func errMissingFile() error    { return command.Usagef("missing file operand") }
