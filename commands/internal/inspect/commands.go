// Package inspect holds the commands that describe files and paths.
package inspect

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{
	&basenameCommand, &dirnameCommand, &duCommand, &fileCommand, &readlinkCommand, &realpathCommand, &statCommand,
}
