package files

import (
	"context"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

var unlinkCommand = command.Command{
	Name: "unlink", Usage: "FILE", Summary: "remove one file",
	New: func() command.Program { return command.Func(unlink) },
}

func unlink(_ context.Context, c *command.Call) error {
	if err := filter.Operands(c.Args, 1, 1); err != nil {
		return err
	}
	name := c.Args[0]
	info, err := c.FS.Lstat(name)
	if err == nil && info.IsDir() {
		err = syscall.EISDIR
	} else if err == nil {
		err = c.FS.Remove(name)
	}
	return filter.Because("cannot unlink "+command.Quote(name), err)
}
