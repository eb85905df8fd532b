// Package basic holds the small commands that work on their arguments and not on files.
package basic

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
