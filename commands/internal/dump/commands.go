// Package dump holds the commands that show what bytes a file has.
package dump

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{&hexdumpCommand, &odCommand, &stringsCommand, &xxdCommand}
