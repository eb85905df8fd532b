// Package calc holds bc and expr.
package calc

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{&bcCommand, &exprCommand}
