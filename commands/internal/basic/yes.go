package basic

import (
	"bytes"
	"context"
	"strings"

	"lx/commands/command"
)

var yesCommand = command.Command{
	Name: "yes", Usage: "[STRING]...", Summary: "print a line until the reader stops",
	New: func() command.Program { return command.Func(yes) },
}

func yes(_ context.Context, c *command.Call) error {
	const blockSize = 8 << 10
	line := "y\n"
	if len(c.Args) > 0 {
		line = strings.Join(c.Args, " ") + "\n"
	}
	block := bytes.Repeat([]byte(line), blockSize/len(line)+1)
	for {
		c.Out.Bytes(block)
	}
}
