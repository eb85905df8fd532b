package basic

import (
	"context"
	"strings"

	"lx/commands/command"
)

var echoCommand = command.Command{
	Name: "echo", Usage: "[-neE] [ARG]...", Summary: "print the arguments",
	Details: "-n leaves out the newline. -e expands backslash escapes, and -E does not.",
	Parsing: command.Verbatim, New: func() command.Program { return command.Func(echo) },
}

func echo(_ context.Context, c *command.Call) error {
	args, newline, escapes := c.Args, true, false
	for ; len(args) > 0 && isEchoFlag(args[0]); args = args[1:] {
		for _, flag := range args[0][1:] {
			if flag == 'n' {
				newline = false
			} else {
				escapes = flag == 'e'
			}
		}
	}
	style := unescaper{dialect: inEcho}
	if c.AsProgram {
		style.dialect = inArgument
	}
	for i, arg := range args {
		if i > 0 {
			c.Out.Byte(' ')
		}
		if !escapes {
			c.Out.Print(arg)
			continue
		}
		text, stopped := style.appendAll(nil, arg)
		if c.Out.Bytes(text); stopped {
			return nil
		}
	}
	if newline {
		c.Out.Byte('\n')
	}
	return nil
}

func isEchoFlag(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "neE") == ""
}
