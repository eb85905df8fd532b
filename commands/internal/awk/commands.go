// Package awk is POSIX awk with the common extras of gawk.
//
// Package syntax parses a program. A compiler turns its tree into closures over
// a machine, each of the type that its context wants (number, text, condition or
// any value), so that little is boxed or converted while the program runs.
package awk

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{{
	Name: "awk", Aliases: []string{"gawk", "mawk", "nawk"},
	Usage:   "[OPTION]... 'PROGRAM' [FILE | NAME=VALUE]...",
	Summary: "scan and process text with a program",
	Details: "The language is gawk 5's, without |&, @include, @load, @namespace, SYMTAB and FUNCTAB.\n" +
		"Pipes and system() run lx's own commands; a command that is printed to starts when its pipe is closed.\n" +
		"rand() gives other numbers than gawk's. The variable of for (k in a) compares as a number\n" +
		"if the key was a small integer or a numeric field.",
	Failure: statusFatal, UsageFailure: statusBadProgram, New: command.New[awk],
}}
