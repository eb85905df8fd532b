package calc

import (
	"context"
	"fmt"
	"strconv"

	"lx/commands/command"
	"lx/commands/option"
	"lx/vfs"
)

var bcCommand = command.Command{
	Name: "bc", Usage: "[OPTION]... [FILE]...", Summary: "calculate with any precision",
	Details: "The language is GNU bc's. Each FILE is run, then standard input. BC_LINE_LENGTH=0 stops the wrapping of long numbers.\n" +
		"The last digit that e, l, a and j give is the true one, where GNU's can be off by one.",
	New: command.New[bc],
}

type bc struct{ mathLibrary bool }

func (b *bc) Flags(set *option.Set) {
	set.Bool(&b.mathLibrary, "-l, --mathlib", "define s, c, a, l, e and j, and set scale to 20")
	set.Ignore("-q, --quiet", "no effect: there is no banner")
}

// The panics that end a line of input, or the program. A *vfs.LimitError ends it too.
type (
	syntaxError  string
	runtimeError string
)

func (b *bc) Run(_ context.Context, c *command.Call) error {
	const usualLineLength = 70
	m := &calculator{
		call: c, inputBase: 10, outputBase: 10, lineLength: usualLineLength,
		variables: map[string]*binding{}, functions: map[string]*function{},
	}
	if length, err := strconv.Atoi(c.Getenv("BC_LINE_LENGTH")); err == nil && (length == 0 || length > 2) {
		m.lineLength = length
	}
	if b.mathLibrary {
		m.loadMathLibrary()
	}
	for _, name := range append(c.Args, "-") {
		if err := m.runFile(name); err != nil {
			return err
		}
	}
	return nil
}

func (m *calculator) runFile(name string) error {
	in, err := m.call.Open(name)
	if err != nil {
		return fmt.Errorf("File %s is unavailable: %s", name, vfs.Reason(err))
	}
	defer in.Close()
	if name == "-" {
		name = "(standard_in)"
	}
	p := &parser{calculator: m, scanner: scanner{in: in}}
	for err == nil && !p.ended {
		err = m.runLine(p, name)
	}
	if err == nil {
		err = in.Err()
	}
	return err
}

// runLine reads and runs the statements up to a newline. As in GNU bc, an error in them leaves the status alone.
func (m *calculator) runLine(p *parser, name string) (err error) {
	report := func(format string, args ...any) {
		m.call.Out.Flush()
		fmt.Fprintf(m.call.Stderr, format, args...)
	}
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case syntaxError:
			report("%s %d: %s\n", name, max(p.line, 1), raised)
			p.skipLine()
		case runtimeError:
			report("Runtime error: %s\n", raised)
		case command.Exit:
			err = raised
		case *vfs.LimitError:
			err = raised
		default:
			panic(raised)
		}
	}()
	p.topLevel()()
	return nil
}
