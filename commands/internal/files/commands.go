// Package files holds the commands that list, describe, copy and remove files.
package files

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
