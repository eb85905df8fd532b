// Package jq is the command line of jq, on gojq.
//
// gojq holds objects as Go maps and visits their keys in sorted order, whereas
// jq keeps the order in which keys were added. So every object here carries its
// order under a hidden key (object.go), the program's syntax tree is rewritten so
// that whatever builds or walks an object goes through us (rewrite.go), and the
// builtins that do so are replaced (natives.go, library.jq).
//
// Where jq 1.6 and 1.7 differ, numbers and messages follow 1.6, and the language 1.7.
package jq

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
)

// jq's exit statuses.
const (
	statusFalse    = 1
	statusUsage    = 2
	statusCompile  = 3
	statusNoOutput = 4
	statusError    = 5
)

// Commands lists this package's commands.
var Commands = []*command.Command{{
	Name: "jq", Usage: "[OPTION]... FILTER [FILE]...", Summary: "filter and reshape JSON", Failure: statusUsage, New: command.New[jq],
	Details: "Numbers are doubles, as in jq 1.6. There are no modules.",
}}

// binding is one --arg or a flag like it.
type binding struct{ flag, name, text string }

type jq struct {
	style
	nullInput, rawInput, slurp, stream bool
	rawOutput, sequence, unbuffered    bool
	fromFile, exitStatus               bool
	forceColor, noColor                bool
	terminator                         string
	bindings                           []binding
	// positional is the flag, if any, that makes later operands values; files counts the operands before it.
	positional string
	files      int
}

// Prepare finds where --args or --jsonargs stands among the operands, which parsing forgets.
func (j *jq) Prepare(args []string) []string {
	for i, arg := range args {
		if arg == "--args" || arg == "--jsonargs" {
			var set option.Set
			new(jq).Flags(&set)
			before, _ := set.Parse(args[:i]) // The real parse reports the same failure.
			j.positional, j.files = arg, len(before)
			break
		}
	}
	return args
}

func (j *jq) Flags(set *option.Set) {
	j.indent, j.terminator, set.Exact = "  ", "\n", true
	set.Bool(&j.nullInput, "-n, --null-input", "run once on null; read with input and inputs")
	set.Bool(&j.rawInput, "-R, --raw-input", "read each line as a string")
	set.Bool(&j.slurp, "-s, --slurp", "read all inputs into one array, or with -R one string")
	set.Bool(&j.stream, "--stream", "read paths and leaves instead of whole values")
	option.Choice(set, &j.indent, "", "-c, --compact-output", "print each value on one line")
	set.Bool(&j.rawOutput, "-r, --raw-output", "print strings without quotes")
	set.Func("-j, --join-output", "as -r, with no newline after each value", func() { j.rawOutput, j.terminator = true, "" })
	set.Func("--raw-output0", "as -r, with a NUL after each value", func() { j.rawOutput, j.terminator = true, "\x00" })
	set.Bool(&j.ascii, "-a, --ascii-output", "escape every character beyond ASCII")
	set.Bool(&j.sorted, "-S, --sort-keys", "sort the keys of objects")
	set.Bool(&j.forceColor, "-C, --color-output", "colour the output")
	set.Bool(&j.noColor, "-M, --monochrome-output", "never colour the output")
	option.Choice(set, &j.indent, "\t", "--tab", "indent with tabs")
	set.Value("--indent=N", "indent by N spaces, at most 7", func(value string) error {
		width, _ := strconv.Atoi(value) // jq reads anything else as 0.
		if width < -1 || width > 7 {
			return errors.New("--indent takes a number between -1 and 7")
		}
		if j.indent = "\t"; width >= 0 {
			j.indent = strings.Repeat(" ", width)
		}
		return nil
	})
	set.Bool(&j.sequence, "--seq", "put a record separator before each value")
	set.Bool(&j.unbuffered, "--unbuffered", "flush after each value")
	set.Bool(&j.fromFile, "-f, --from-file", "FILTER names a file that holds the filter")
	set.Bool(&j.exitStatus, "-e, --exit-status", "exit with 1 if the last value is false or null, and 4 if there is none")
	bind := func(flag, operand, help string) {
		set.Pair(flag+" NAME "+operand, help, func(name, text string) error {
			j.bindings = append(j.bindings, binding{flag, name, text})
			return nil
		})
	}
	bind("--arg", "TEXT", "set $NAME to a string")
	bind("--argjson", "JSON", "set $NAME to a value")
	bind("--slurpfile", "FILE", "set $NAME to an array of the values in FILE")
	bind("--rawfile", "FILE", "set $NAME to the text of FILE")
	bind("--argfile", "FILE", "")
	set.Ignore("--args", "the operands that follow are strings for $ARGS.positional")
	set.Ignore("--jsonargs", "the operands that follow are JSON for $ARGS.positional")
	set.Refuse("-L DIRECTORY", "put the definitions in the filter")
}

func (j *jq) Run(ctx context.Context, c *command.Call) error {
	source, files := ".", c.Args
	if len(files) > 0 {
		source, files = files[0], files[1:]
	}
	if j.fromFile {
		text, err := c.ReadAll(source)
		if err != nil {
			c.Failf("Could not open %s: %v", source, err)
			return nil
		}
		source = string(text)
	}
	var positional []string
	if j.positional != "" {
		count := max(j.files-1, 0)
		files, positional = files[:count], files[count:]
	}
	variables, err := j.variables(c, positional)
	if err != nil {
		return err
	}
	j.color = (j.forceColor || c.Terminal.Color) && !j.noColor
	return newSession(j, c, files).run(ctx, source, variables)
}

// variables returns the values of $ARGS, $ENV and the named arguments.
func (j *jq) variables(c *command.Call, operands []string) (object, error) {
	var named, all builder
	for _, b := range j.bindings {
		value, err := b.value(c)
		if err != nil {
			return nil, err
		}
		if _, repeated := named.values[b.name]; !repeated {
			named.set(b.name, value)
			all.set(b.name, value)
		}
	}
	positional := make([]any, len(operands))
	for i, text := range operands {
		var err error
		if positional[i], err = (binding{flag: j.positional, text: text}).value(c); err != nil {
			return nil, err
		}
	}
	var env builder
	for name, value := range c.Env.All() {
		env.set(validText(name), validText(value))
	}
	all.set("ENV", env.object())
	all.set("ARGS", objectOf("positional", positional, "named", named.object()))
	return all.object(), nil
}

func (b binding) value(c *command.Call) (any, error) {
	switch b.flag {
	case "--arg", "--args":
		return validText(b.text), nil
	case "--argjson", "--jsonargs":
		value, err := decodeOne(b.text)
		if err != nil {
			return nil, command.Usagef("invalid JSON text passed to %s", b.flag)
		}
		return value, nil
	}
	text, err := c.ReadAll(b.text)
	if err == nil && b.flag == "--rawfile" {
		return validText(string(text)), nil
	}
	var values []any
	if err == nil {
		values, err = decodeAll(text)
	}
	if err != nil {
		return nil, fmt.Errorf("Bad JSON in %s %s %s: %s", b.flag, b.name, b.text, err.Error())
	}
	if b.flag == "--argfile" && len(values) == 1 {
		return values[0], nil
	}
	return values, nil
}
