package filter

import (
	"cmp"
	"strings"

	"lx/commands/command"
	"lx/vfs"
)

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
