// Package grep holds grep and rg, on one engine.
package grep

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
