// Package text holds the filters of GNU coreutils and their kin.
package text

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
