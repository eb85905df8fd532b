// Package sorting holds the commands that put lines in order, or rely on their order.
package sorting

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{&commCommand, &fzfCommand, &joinCommand, &shufCommand, &sortCommand, &tsortCommand, &uniqCommand}
