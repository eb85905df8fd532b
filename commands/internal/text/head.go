package text

import (
	"context"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var headCommand = command.Command{
	Name: "head", ShowsPart: true, Usage: "[OPTION]... [FILE]...", Summary: "show how each file starts: 10 lines by default",
	Details: sizeDetails + " A first argument of -NUM means -n NUM.", New: command.New[head],
}

type head struct{ excerpt }

func (h *head) Flags(set *option.Set) {
	h.declare(set, '-', "stop after NUM bytes, or with -NUM that many before the end", "stop after NUM lines, or with -NUM that many before the end")
}

// Prepare rewrites the old form, such as -5 or -2kq.
func (h *head) Prepare(args []string) []string {
	if len(args) == 0 || len(args[0]) < 2 || args[0][0] != '-' || !filter.IsDigit(args[0][1]) {
		return args
	}
	letters := strings.TrimLeft(args[0][1:], "0123456789")
	number, flag, suffix := args[0][1:len(args[0])-len(letters)], "-n", ""
	var others []string
	for _, letter := range letters {
		switch letter {
		case 'c':
			flag, suffix = "-c", ""
		case 'b', 'k', 'm':
			flag, suffix = "-c", string(letter)
		case 'l':
			flag = "-n"
		default:
			others = append(others, "-"+string(letter))
		}
	}
	return slices.Concat([]string{flag, number + suffix}, others, args[1:])
}

func (h *head) Run(_ context.Context, c *command.Call) error {
	h.each(c, func(in *command.Input) {
		if h.fromOtherEnd {
			h.leaveLast(in, c.Out.Bytes)
		} else {
			h.takeFirst(in, h.count, c.Out.Bytes)
		}
	})
	return nil
}
