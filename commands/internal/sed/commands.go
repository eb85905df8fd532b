// Package sed is GNU sed.
package sed

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
