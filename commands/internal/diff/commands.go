// Package diff holds diff, patch and cmp.
package diff

import "lx/commands/command"

// The statuses of all three commands, beside 0.
const (
	statusDiffer  = 1
	statusTrouble = 2
)

// Commands lists this package's commands.
var Commands = []*command.Command{
	{Name: "cmp", Usage: "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]", Summary: "compare two files byte by byte", Failure: statusTrouble, New: command.New[byteComparer]},
	{Name: "diff", Usage: "[OPTION]... FILE1 FILE2", Summary: "compare files or directories line by line", Failure: statusTrouble, New: command.New[diff]},
	{
		Name: "patch", Usage: "[OPTION]... [FILE [PATCHFILE]]", Summary: "apply a unified, context or normal diff", Failure: statusTrouble, New: command.New[patch],
		Details: "It asks no questions: each gets its default answer, as when GNU patch has no terminal.",
	},
}
