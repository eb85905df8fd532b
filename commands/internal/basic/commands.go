// Package basic holds the small commands that work on their arguments and not on files.
package basic

import (
	"context"

	"lx/commands/command"
)

// Commands lists this package's commands.
var Commands = []*command.Command{
	&echoCommand, &printfCommand, &testCommand, &trueCommand, &falseCommand,
	&seqCommand, &yesCommand, &dateCommand, &sleepCommand, &timeoutCommand, &envCommand, &printenvCommand, &numfmtCommand,
	&whoamiCommand, &idCommand, &hostnameCommand, &unameCommand, &nprocCommand,
}

var trueCommand = command.Command{
	Name: "true", Summary: "succeed", Parsing: command.Verbatim,
	New: func() command.Program {
		return command.Func(func(context.Context, *command.Call) error { return nil })
	},
}

var falseCommand = command.Command{
	Name: "false", Summary: "fail", Parsing: command.Verbatim,
	New: func() command.Program {
		return command.Func(func(context.Context, *command.Call) error { return command.Exit(1) })
	},
}
