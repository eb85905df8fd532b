package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/vfs"
)

var truncateCommand = command.Command{
	Name: "truncate", Usage: "OPTION... FILE...", Summary: "shrink or extend files",
	Details: "SIZE can end in K, M or G, and start with + (add), - (take off), < (at most), > (at least), / or % (round down or up).",
	New:     command.New[truncate],
}

type truncate struct {
	noCreate, inBlocks, sizeGiven bool
	reference                     string
	// operator is 0 for a size that does not depend on the old one.
	operator byte
	amount   int64
}

// Flags declares GNU's flags.
func (t *truncate) Flags(set *option.Set) {
	set.Value("-s, --size=SIZE", "set or change the size", t.setSize)
	set.String(&t.reference, "-r, --reference=FILE", "start from the size of FILE")
	set.Bool(&t.noCreate, "-c, --no-create", "make no file")
	set.Bool(&t.inBlocks, "-o, --io-blocks", "SIZE counts blocks of 4096 bytes")
}

func (t *truncate) setSize(text string) error {
	if t.sizeGiven, t.operator = true, 0; text != "" && strings.Contains("+-<>/%", text[:1]) {
		t.operator, text = text[0], text[1:]
	}
	amount, err := filter.ParseSize(text, "Invalid number")
	if t.amount = int64(amount); err == nil && amount == 0 && (t.operator == '/' || t.operator == '%') {
		return errors.New("division by zero")
	} else if t.amount > maxAmount {
		return errors.New("Invalid number: Value too large for defined data type")
	}
	return err
}

// maxAmount is far past any memory limit, and keeps the arithmetic from overflowing.
const maxAmount = 1 << 50

// Run resizes each file.
func (t *truncate) Run(_ context.Context, c *command.Call) error {
	switch {
	case !t.sizeGiven && t.reference == "":
		return command.Usagef("you must specify either ‘--size’ or ‘--reference’")
	case t.sizeGiven && t.reference != "" && t.operator == 0:
		return command.Usagef("you must specify a relative ‘--size’ with ‘--reference’")
	case len(c.Args) == 0:
		return errMissingFile()
	case t.inBlocks:
		t.amount *= meta.DiskBlock
	}
	if t.reference != "" {
		size, err := sizeOf(c.FS.Stat(t.reference))
		if err != nil {
			return filter.Because("cannot stat "+command.Quote(t.reference), err)
		}
		t.operator = cmp.Or(t.operator, '+')
		t.operator, t.amount = 0, t.resized(size)
	}
	for _, name := range c.Args {
		t.resize(c, name)
	}
	return nil
}

func sizeOf(info fs.FileInfo, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return vfs.Size(info)
}

func (t *truncate) resize(c *command.Call, name string) {
	flag := os.O_WRONLY | os.O_CREATE
	if t.noCreate {
		flag = os.O_WRONLY
	}
	file, err := c.FS.OpenFile(name, flag, 0o666)
	if err != nil {
		if !t.noCreate || !errors.Is(err, fs.ErrNotExist) {
			c.Failf("cannot open %s for writing: %v", command.Quote(name), err)
		}
		return
	}
	size, err := sizeOf(file.Stat())
	if err == nil {
		err = file.Truncate(t.resized(size))
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		c.Failf("failed to truncate %s at %d bytes: %v", command.Quote(name), t.resized(size), err)
	}
}

func (t *truncate) resized(size int64) int64 {
	switch t.operator {
	case '+':
		return size + t.amount
	case '-':
		return max(size-t.amount, 0)
	case '<':
		return min(size, t.amount)
	case '>':
		return max(size, t.amount)
	case '/':
		return size / t.amount * t.amount
	case '%':
		return meta.DivideUp(size, t.amount) * t.amount
	}
	return t.amount
}
