// Package find holds find, fd and xargs.
package find

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
