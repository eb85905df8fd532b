// Package layout holds the commands that arrange text for reading: in columns, wrapped or numbered.
package layout

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{
	&batCommand, &columnCommand, &expandCommand, &fmtCommand, &foldCommand, &lessCommand, &moreCommand,
	&nlCommand, &pasteCommand, &unexpandCommand,
}

const tabWidth = 8

func nextTab(column int) int { return column + tabWidth - column%tabWidth }
