// Package diff holds diff, patch and cmp.
package diff

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
