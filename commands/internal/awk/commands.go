// Package awk is POSIX awk with the common extras of gawk.
package awk

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
