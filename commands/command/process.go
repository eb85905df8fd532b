package command

import (
	"context"
	"io"
	"iter"

	"lx/vfs"
)

// Process is all that a command can reach.
type Process struct {
	// Stdin is never nil. Where it is an io.Seeker, what was read ahead is given back.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Notes takes lx's own remarks, which never enter a pipe or file of the script.
	Notes io.Writer
	FS    *vfs.View
	Env   Environ
	Shell Shell
	// Memory bounds what commands hold. Use it through Call.Reserve.
	Memory *vfs.Quota
	// StdinPiped says that standard input is a pipe, file or here-document, and
	// not a terminal or /dev/null.
	StdinPiped bool
	Terminal   Terminal
	// AsProgram says that the command runs as the file in /bin, as under xargs, and
	// not as a builtin of bash. GNU's printf and echo differ from the builtins.
	AsProgram bool
	// Typed says that a prompt's own shell runs the command, and no function, file or child shell.
	Typed bool
}

// Lender is the shell's standard input, for a command that reads on behalf of a program which may want none of it.
type Lender interface {
	// ReadWithin is Read, given up when ctx ends.
	ReadWithin(ctx context.Context, p []byte) (int, error)
	// Unread puts bytes back, for the next command.
	Unread(p []byte)
}

// Terminal describes standard output. It is zero unless that is a terminal.
type Terminal struct {
	Attached bool
	// Color says that colour is welcome when a command is not told either way.
	Color bool
	Width int
}

// Environ is the exported variables.
type Environ interface {
	Lookup(name string) (value string, ok bool)
	// All yields each name with its value.
	All() iter.Seq2[string, string]
}

// Shell runs commands for a command, in a child of the calling shell.
type Shell interface {
	// Exec runs child to its end and returns its exit status. The error, which
	// the caller reports, is fs.ErrNotExist with status 127 for an unknown
	// command, and fs.ErrPermission with 126 for a file that cannot be run.
	Exec(ctx context.Context, child Child) (int, error)
}

// Child is a command to run. For a script, Args is "sh", "-c" and its text.
type Child struct {
	Args []string
	// A nil stream is the caller's own.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Dir, unless empty, is the working directory.
	Dir string
	// Env, unless nil, is the whole environment, as NAME=VALUE.
	Env []string
}
