// Package find holds find, fd and xargs: the commands that pick files, and run other commands on them.
package find

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{&findCommand, &fdCommand, &xargsCommand}
