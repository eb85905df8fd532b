package find

import (
	"context"
	"slices"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/vfs"
)

// maxCommandLine is GNU's default for the bytes of one command's arguments.
const maxCommandLine = 128 << 10

// longestCommandLine is the most that xargs -s can ask for, as on Linux.
const longestCommandLine = 2<<20 - 2048

func lineLength(args []string) (length int) {
	for _, arg := range args {
		length += len(arg) + 1
	}
	return length
}

// lostReader reports whether a child ended because standard output has no
// reader. A shell gives the same status when only a pipe of its own broke.
func lostReader(args []string, status int) bool {
	return status == command.StatusBrokenPipe && meta.Base(args[0]) != "sh" && meta.Base(args[0]) != "bash"
}

// launcher runs commands for a walk.
type launcher struct {
	ctx context.Context
	c   *command.Call
	// stopped says that the walk should end: nobody reads any more, or it was told to.
	stopped bool
}

// launch runs a command in dir, unless that is empty, and reports whether it succeeded.
func (l *launcher) launch(dir string, args []string) bool {
	status, err := l.c.Exec(l.ctx, command.Child{Args: args, Dir: dir})
	if err != nil {
		l.c.Warnf("%s: %s", filter.Quote(args[0]), vfs.Reason(err))
	}
	if l.c.Checkpoint(); lostReader(args, status) {
		l.stopped = true
	}
	return status == 0
}

// batch gathers names, and runs one command on as many as fit.
type batch struct {
	*launcher
	before, after []string
	// most, unless 0, bounds the names of one command.
	most int

	dir    string
	names  []string
	length int
}

func (b *batch) add(dir, name string) {
	full := lineLength(b.before)+b.length+len(name)+1+lineLength(b.after) > maxCommandLine
	if full || dir != b.dir || len(b.names) == b.most {
		b.flush()
	}
	b.dir, b.names, b.length = dir, append(b.names, name), b.length+len(name)+1
}

func (b *batch) flush() {
	if len(b.names) > 0 && !b.launch(b.dir, slices.Concat(b.before, b.names, b.after)) {
		b.c.Status = 1
	}
	b.names, b.length = b.names[:0], 0
}
