package find

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
)

var xargsCommand = command.Command{
	Name: "xargs", Usage: "[OPTION]... [COMMAND [ARGUMENT]...]", Summary: "run a command with arguments read from input",
	Details: "Without -0 or -d, blanks split names and quotes are special, so use one of them for names that may hold spaces.\n" +
		"Status: 123 if a command failed, 124 if one gave 255, 125 if one lost its reader, 126 or 127 if it cannot be run.",
	New: command.New[xargs],
}

type xargs struct {
	splitter
	inputFile         string
	maxArgs, maxLines int
	maxLength         int
	// placeholder is the text that -I replaces.
	placeholder             string
	processes               int
	skipEmpty, trace, exact bool
	warnings                []string

	template []string
	jobs     *jobs
	// pending is the items of the next command, which fill length bytes and came from that many lines.
	pending       []string
	length, lines int
	ran           bool
}

// Flags declares GNU's flags.
func (x *xargs) Flags(set *option.Set) {
	set.StopAtOperand, x.maxLength, x.processes, x.inputFile = true, maxCommandLine, 1, "-"
	set.Func("-0, --null", "items end with NUL, and quotes are plain", func() { x.delimited, x.delimiter = true, 0 })
	set.Value("-d, --delimiter=CHAR", "items end with CHAR, and quotes are plain", x.setDelimiter)
	set.String(&x.inputFile, "-a, --arg-file=FILE", "read items from FILE")
	set.String(&x.endWord, "-E END", "stop reading at the item END")
	set.String(&x.endWord, "-e, --eof[=END]", "")
	set.Value("-I TEXT", "run once for each line, which replaces TEXT in the arguments", x.setPlaceholder)
	set.Value("-i, --replace[=TEXT]", "like -I, with {} as the default", func(text string) error { return x.setPlaceholder(cmp.Or(text, "{}")) })
	set.Value("-L NUM", "use at most NUM lines for each command", x.setMaxLines)
	set.Value("-l, --max-lines[=NUM]", "", func(value string) error { return x.setMaxLines(cmp.Or(value, "1")) })
	set.Value("-n, --max-args=NUM", "use at most NUM items for each command", x.setMaxArgs)
	set.Value("-s, --max-chars=NUM", "use at most NUM bytes for each command", func(value string) error { return parseCount(&x.maxLength, 's', value, 1) })
	set.Value("-P, --max-procs=NUM", "run up to NUM commands at once", func(value string) error { return parseCount(&x.processes, 'P', value, 0) })
	set.Bool(&x.skipEmpty, "-r, --no-run-if-empty", "run nothing if there is no item")
	set.Bool(&x.trace, "-t, --verbose", "print each command on standard error")
	set.Bool(&x.exact, "-x, --exit", "fail if the items of -n do not fit in -s")
	set.Refuse("-p, --interactive", "use -t to see the commands")
	set.Refuse("-o, --open-tty", "no command here needs a terminal")
}

func parseCount(target *int, flag byte, value string, least int) (err error) {
	if *target, err = strconv.Atoi(value); err != nil {
		return command.Usagef("invalid number \"%s\" for -%c option", value, flag)
	} else if *target < least {
		return command.Usagef("value %s for -%c option should be >= %d", value, flag, least)
	}
	return nil
}

func (x *xargs) setDelimiter(value string) error {
	x.delimited = true
	if len(value) == 1 {
		x.delimiter = value[0]
		return nil
	}
	if hex, ok := strings.CutPrefix(value, `\x`); ok {
		if code, err := strconv.ParseUint(hex, 16, 8); err == nil {
			x.delimiter = byte(code)
			return nil
		}
	} else if escape, ok := strings.CutPrefix(value, `\`); ok {
		if x.delimiter, escape, ok = meta.CutEscape(escape); ok && escape == "" {
			return nil
		}
	}
	return fmt.Errorf("Invalid input delimiter specification %s: the delimiter must be either a single character or an escape sequence starting with \\.", value)
}

// overrule forgets -n, -L and -I, of which only the last counts.
func (x *xargs) overrule(by string) {
	previous := ""
	switch {
	case x.maxArgs > 0:
		previous = "--max-args"
	case x.maxLines > 0:
		previous = "--max-lines"
	case x.placeholder != "":
		previous = "--replace"
	}
	if previous != "" && !strings.HasPrefix(by, previous) {
		x.warnings = append(x.warnings, fmt.Sprintf("options %s and %s are mutually exclusive, ignoring previous %[1]s value", previous, by))
	}
	x.maxArgs, x.maxLines, x.placeholder = 0, 0, ""
}

func (x *xargs) setPlaceholder(text string) error {
	if x.overrule("--replace/-I/-i"); text == "" {
		return errors.New("the text for -I must not be empty")
	}
	x.placeholder = text
	return nil
}

func (x *xargs) setMaxLines(value string) error {
	x.overrule("--max-lines/-L")
	return parseCount(&x.maxLines, 'L', value, 1)
}

func (x *xargs) setMaxArgs(value string) error {
	if value == "1" && x.placeholder != "" {
		return nil
	}
	x.overrule("--max-args/-n")
	return parseCount(&x.maxArgs, 'n', value, 1)
}

// Run reads items, and runs the command whenever it has enough.
func (x *xargs) Run(ctx context.Context, c *command.Call) error {
	for _, warning := range x.warnings {
		c.Warnf("warning: %s", warning)
	}
	if x.template = c.Args; len(x.template) == 0 {
		x.template = []string{"echo"}
	}
	if x.maxLength > longestCommandLine {
		c.Warnf("value %d for -s option should be <= %d", x.maxLength, longestCommandLine)
		x.maxLength = longestCommandLine
	}
	if x.length = lineLength(x.template); x.length > x.maxLength {
		return errors.New("cannot fit single argument within argument list size limit")
	}
	in, err := c.Open(x.inputFile)
	if err != nil {
		return filter.Because("Cannot open input file "+filter.Quote(x.inputFile), err)
	}
	defer in.Close()
	x.jobs = newJobs(ctx, c, x.processes, x.inputFile == "-")
	defer x.jobs.abandon()
	x.wholeLines = x.placeholder != ""
	err = x.split(in, x.add)
	// Commands that take whole lines or counts are not run on part of one.
	partial := err != nil && (x.exact || x.maxLines > 0)
	if !x.jobs.halted && !partial && (len(x.pending) > 0 || err == nil && !x.ran && !x.skipEmpty && !x.wholeLines) {
		err = cmp.Or(x.flush(), err)
	}
	if halted := x.jobs.finish(); halted != nil {
		return halted
	}
	if err != nil && c.Status == statusFailed { // a command that failed outranks a mistake in the input
		c.Warnf("%v", err)
		return nil
	}
	return err
}

func (x *xargs) add(item string, endsLine bool) error {
	if x.placeholder != "" {
		args := slices.Clone(x.template)
		for i := 1; i < len(args); i++ {
			args[i] = strings.ReplaceAll(args[i], x.placeholder, item)
		}
		return x.start(args)
	}
	if x.length+len(item)+1 > x.maxLength && len(x.pending) > 0 {
		if x.exact && x.maxArgs > 0 || x.maxLines > 0 {
			return errors.New("argument list too long")
		} else if err := x.flush(); err != nil {
			return err
		}
	}
	if x.length += len(item) + 1; x.length > x.maxLength {
		return errors.New("argument line too long")
	}
	if x.pending = append(x.pending, item); endsLine {
		x.lines++
	}
	if len(x.pending) == x.maxArgs || endsLine && x.lines == x.maxLines {
		return x.flush()
	}
	return nil
}

func (x *xargs) flush() error {
	args := slices.Concat(x.template, x.pending)
	x.pending, x.length, x.lines = x.pending[:0], lineLength(x.template), 0
	return x.start(args)
}

func (x *xargs) start(args []string) error {
	if x.ran = true; x.trace {
		quoted := make([]string, len(args))
		for i, arg := range args {
			quoted[i] = command.QuoteIfNeeded(arg)
		}
		fmt.Fprintln(x.jobs.c.Stderr, strings.Join(quoted, " "))
	}
	return x.jobs.start(args)
}
