package text

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var tailCommand = command.Command{
	Name: "tail", ShowsPart: true, Usage: "[OPTION]... [FILE]...", Summary: "show how each file ends: 10 lines by default",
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
		} else if size, _ := in.Remaining(); size > tailStep {
			t.seekToLast(in, size)
		} else {
			t.leaveLast(in, discard)
		}
		filter.Copy(c.Out, in)
	})
	return nil
}

// tailStep is how much of a file is searched at a time, from its end.
const tailStep = 32 << 10

// seekToLast moves to the last lines or bytes of a file, and reads nothing before them.
func (t *tail) seekToLast(in *command.Input, size int64) {
	if t.inBytes {
		in.Skip(max(size-int64(t.count), 0))
		return
	}
	// The last byte starts no line, even if it is a terminator.
	for at, end, wanted := int64(0), size-1, t.count; end > 0 && in.Err() == nil; end = at {
		start := max(end-tailStep, 0)
		in.Skip(start - at)
		block := in.Peek(int(end - start))
		block, at = block[:min(len(block), int(end-start))], start
		if wanted -= bytes.Count(block, []byte{t.terminator}); wanted <= 0 {
			before, _ := firstLines(block, 1-wanted, t.terminator)
			in.Discard(before)
			return
		}
	}
}
