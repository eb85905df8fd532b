// Package text holds the filters that copy, count, select and split text.
package text

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{
	&catCommand, &csplitCommand, &cutCommand, &headCommand, &revCommand, &spongeCommand, &splitCommand,
	&tacCommand, &tailCommand, &teeCommand, &trCommand, &wcCommand,
}
