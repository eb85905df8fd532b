// Package grep holds grep and rg, on one engine.
//
// Each command turns its flags into a [job]. The job walks its operands
// (walk.go), searches batches of files on every core (job.go, search.go), and
// leaves what a line or a file looks like to the command's [style].
package grep

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{
	{
		Name: "grep", ShowsPart: true, Aliases: []string{"egrep", "fgrep"}, Usage: "[OPTION]... PATTERNS [FILE]...",
		Summary: "print lines that match patterns", Failure: 2, New: command.New[grep],
		Details: "egrep is grep -E, and fgrep is grep -F. With no FILE, -r searches the working directory.\n" +
			"A match gives status 0, no match 1, and a file that cannot be read 2.",
	},
	rgCommand(),
}

func rgCommand() *command.Command {
	return &command.Command{
		Name: "rg", ShowsPart: true, Usage: "[OPTION]... PATTERN [PATH]...",
		Summary: "search a tree for a pattern, as ripgrep does", Failure: 2, New: command.New[rg],
		Details: "Hidden and binary files are passed over, and those that .ignore or .gitignore lists.\n" +
			"Files are searched in sorted order. Most flags have a --no-NAME that undoes them.",
	}
}

// shortVersion lets -V stand for --version.
type shortVersion struct{}

func (shortVersion) Prepare(args []string) []string {
	if len(args) > 0 && args[0] == "-V" {
		return []string{"--version"}
	}
	return args
}
