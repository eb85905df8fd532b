// Package list holds the commands that list directories: ls and its short forms, tree and eza.
package list

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{&lsCommand, &llCommand, &laCommand, &lCommand, &treeCommand, &ezaCommand}
