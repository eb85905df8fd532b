package text

import (
	"cmp"
	"context"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var tailCommand = command.Command{
	Name: "tail", Usage: "[OPTION]... [FILE]...", Summary: "print the last 10 lines of each file",
	Details: sizeDetails + " With one file, -NUM and +NUM mean -n NUM and -n +NUM.\nFiles cannot be followed.", New: command.New[tail],
}

type tail struct{ excerpt }

func (t *tail) Flags(set *option.Set) {
	t.declare(set, '+', "print the last NUM bytes; with +NUM, start at byte NUM", "print the last NUM lines; with +NUM, start at line NUM")
	const instead = "files cannot be followed; run tail again to see what is new"
	for _, spec := range [...]string{"-f", "-F", "--follow[=HOW]"} {
		set.Refuse(spec, instead)
	}
	for _, spec := range [...]string{"--retry", "--pid=PID", "-s, --sleep-interval=N", "--max-unchanged-stats=N"} {
		set.Ignore(spec, "")
	}
	set.Value("-NUM", "", func(digits string) error {
		return command.Usagef("option used in invalid context -- %c", digits[0])
	})
}

// Prepare rewrites the old form, such as -5, +3 or -20c, which takes at most one file.
func (t *tail) Prepare(args []string) []string {
	alone := len(args) == 1 || len(args) == 2 && (args[1] == "-" || !strings.HasPrefix(args[1], "-")) ||
		(len(args) == 2 || len(args) == 3) && args[1] == "--"
	if !alone || args[0] == "" || args[0] == "-" || args[0] == "-c" || args[0][0] != '-' && args[0][0] != '+' {
		return args
	}
	letters := strings.TrimLeft(args[0][1:], "0123456789")
	count := args[0][:1] + cmp.Or(args[0][1:len(args[0])-len(letters)], "10")
	letters, follows := strings.CutSuffix(letters, "f")
	var flags []string
	switch letters {
	case "", "l":
		flags = []string{"-n", count}
	case "c":
		flags = []string{"-c", count}
	case "b":
		flags = []string{"-c", count + "b"}
	default:
		return args
	}
	if follows {
		flags = append(flags, "-f")
	}
	return append(flags, args[1:]...)
}

func (t *tail) Run(_ context.Context, c *command.Call) error {
	if t.count == 0 && !t.fromOtherEnd {
		return nil
	}
	t.each(c, func(in *command.Input) {
		if t.fromOtherEnd {
			t.takeFirst(in, t.count-1, discard)
		} else {
			t.skipNearEnd(in)
			t.leaveLast(in, discard)
		}
		filter.Copy(c.Out, in)
	})
	return nil
}

// skipNearEnd saves reading a large file when what is wanted lies in its last stretch.
func (t *tail) skipNearEnd(in *command.Input) {
	const firstReach, lastReach = 32 << 10, 4 << 20
	size, _ := in.Remaining()
	for reach := int64(firstReach); reach < min(size, lastReach); reach *= 4 {
		if in.Skip(size - reach); t.startOfLast(in.Peek(int(reach)+1)) > 0 || in.Err() != nil {
			return
		}
		in.Skip(reach - size)
	}
}
