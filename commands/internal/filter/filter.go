// Package filter holds what the text filters share: how they read their
// operands and numbers, write files, and classify characters.
package filter

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"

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

// Unsized is the Size of what is not a regular file, such as a pipe.
const Unsized = -1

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
