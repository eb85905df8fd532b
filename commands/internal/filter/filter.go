// Package filter holds what the text filters share: how they read their
// operands and numbers, write files, and measure characters.
package filter

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/vfs"
)

// Quote puts a value in the quotes that GNU's messages use in a UTF-8 locale.
func Quote(value string) string { return "‘" + value + "’" }

// Terminator declares -z, and makes *target the byte that ends a line.
func Terminator(set *option.Set, target *byte) {
	*target = '\n'
	option.Choice(set, target, 0, "-z, --zero-terminated", "lines end with NUL, not newline")
}

// Operands refuses fewer than least or more than most operands.
func Operands(args []string, least, most int) error {
	switch {
	case len(args) > most:
		return command.Usagef("extra operand %s", Quote(args[most]))
	case len(args) >= least:
		return nil
	case len(args) == 0:
		return command.Usagef("missing operand")
	}
	return command.Usagef("missing operand after %s", Quote(args[len(args)-1]))
}

// OrStdin returns the operands, or "-" if there is none.
func OrStdin(args []string) []string {
	if len(args) == 0 {
		return []string{"-"}
	}
	return args
}

// Operand returns the operand at index, or absent if there is none or it is "-".
func Operand(args []string, index int, absent string) string {
	if index >= len(args) || args[index] == "-" {
		return absent
	}
	return args[index]
}

// Named is an error that reads "NAME: reason".
func Named(name string, err error) error {
	if err == nil {
		return nil
	}
	return Because(command.QuoteIfNeeded(name), err)
}

// Because is an error that reads "what: reason". It is nil if err is.
func Because(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s", what, vfs.Reason(err))
}

// Sole passes read the one operand of a command, or standard input if there is none.
func Sole(c *command.Call, read func(*command.Input) error) error {
	if err := Operands(c.Args, 0, 1); err != nil {
		return err
	}
	return Read(c, Operand(c.Args, 0, "-"), read)
}

// Read passes read an operand that the command cannot do without.
func Read(c *command.Call, name string, read func(*command.Input) error) error {
	in, err := c.Open(name)
	if err != nil {
		return Named(name, err)
	}
	defer in.Close()
	err = read(in)
	return cmp.Or(Named(name, in.Err()), err)
}

// ReadAll returns the whole of an operand that the command cannot do without.
func ReadAll(c *command.Call, name string) ([]byte, error) {
	data, err := c.ReadAll(name)
	return data, Named(name, err)
}

// Unsized is the Size of what is not a regular file, such as a pipe.
const Unsized = -1

// Size is that of an operand. It is 0 for one that cannot be reached, which reading it reports.
func Size(c *command.Call, name string) int64 {
	if name == "-" {
		in, _ := c.Open(name) // Standard input always opens.
		if size, ok := in.Remaining(); ok {
			return size
		}
		return Unsized
	}
	info, err := c.FS.Stat(name)
	if err != nil {
		return 0
	} else if !info.Mode().IsRegular() {
		return Unsized
	}
	size, _ := vfs.Size(info)
	return size
}

// NamesFrom reads the operands from a list of names that end in NUL, for --files0-from.
func NamesFrom(c *command.Call, list string) ([]string, error) {
	if len(c.Args) > 0 {
		return nil, command.Usagef("extra operand %s\nfile operands cannot be combined with --files0-from", command.Quote(c.Args[0]))
	}
	data, err := c.ReadAll(list)
	if err != nil || len(data) == 0 {
		return nil, Because("cannot open "+command.Quote(list)+" for reading", err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00"), nil
}

// Blocks yields an input's bytes as they come.
func Blocks(in *command.Input) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for block := in.Block(); len(block) > 0 && yield(block); block = in.Block() {
		}
	}
}

// WholeLines yields each line with its terminator, which the last may lack.
func WholeLines(in *command.Input, terminator byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := in.Line(terminator); len(line) > 0 && yield(line); line = in.Line(terminator) {
		}
	}
}

// Chomp splits a line from its terminator, which may be absent.
func Chomp(line []byte, terminator byte) (text, end []byte) {
	n := len(line)
	if n > 0 && line[n-1] == terminator {
		n--
	}
	return line[:n], line[n:]
}

// Copy writes the rest of an input.
func Copy(out *command.Output, in *command.Input) {
	for block := range Blocks(in) {
		out.Bytes(block)
	}
}

// Repeat writes a byte n times.
func Repeat(out *command.Output, b byte, n int) {
	for range n {
		out.Byte(b)
	}
}

// IsBlank reports whether b parts fields when no separator is given.
func IsBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return b-'0' < 10 }

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return b|0x20-'a' < 26 }

// IsPrint reports whether b is printable ASCII.
func IsPrint(b byte) bool { return b-' ' < 0x7f-' ' }

// Upper is an ASCII letter in upper case, and any other byte as it is.
func Upper(b byte) byte {
	if b-'a' < 26 {
		return b - 0x20
	}
	return b
}

// The ways to open a file for writing.
const (
	Replace = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	Append  = os.O_WRONLY | os.O_CREATE | os.O_APPEND
)

// WriteFile lets write fill the named file, or standard output if name is empty.
func WriteFile(ctx context.Context, c *command.Call, name string, mode int, write func(*command.Output) error) (err error) {
	if name == "" {
		return write(c.Out)
	}
	c.Out.Flush()
	file, err := c.FS.OpenFile(name, mode, 0o666)
	if err != nil {
		return Named(name, err)
	}
	out := command.NewOutput(ctx, file)
	defer func() {
		out.Recycle()
		err = cmp.Or(err, Named(name, file.Close()))
	}()
	err = write(out)
	out.Flush()
	return err
}

// Save is WriteFile for bytes that are all at hand.
func Save(ctx context.Context, c *command.Call, name string, mode int, data []byte) error {
	return WriteFile(ctx, c, name, mode, func(out *command.Output) error {
		out.Bytes(data)
		return nil
	})
}
