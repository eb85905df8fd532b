package files

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/vfs"
)

var chmodCommand = command.Command{
	Name: "chmod", Usage: "[OPTION]... MODE FILE...", Summary: "change the permissions of files",
	Details: "MODE is octal, such as 644, or a list such as u+x,go-w.", New: command.New[chmod],
}

type chmod struct {
	recursive, quiet, verbose, changes bool
	reference                          string
	// dashed holds the modes, such as -x, that look like flags.
	dashed []string
}

// Flags declares GNU's flags.
func (m *chmod) Flags(set *option.Set) {
	set.Bool(&m.recursive, "-R, --recursive", "change what directories hold too")
	set.Bool(&m.verbose, "-v, --verbose", "report every file")
	set.Bool(&m.changes, "-c, --changes", "report the files that change")
	set.Bool(&m.quiet, "-f, --silent, --quiet", "report no error")
	set.String(&m.reference, "--reference=FILE", "use the mode of FILE")
	set.Ignore("--preserve-root, --no-preserve-root", "")
}

// Prepare takes out the modes that look like flags.
func (m *chmod) Prepare(args []string) (rest []string) {
	for i, arg := range args {
		if arg == "--" {
			return append(rest, args[i:]...)
		} else if len(arg) > 1 && arg[0] == '-' && strings.Contains("rwxXstugoa01234567", arg[1:2]) {
			m.dashed = append(m.dashed, arg)
		} else {
			rest = append(rest, arg)
		}
	}
	return rest
}

// Run changes each file.
func (m *chmod) Run(_ context.Context, c *command.Call) error {
	mode, names, err := m.splitOperands(c)
	if err != nil {
		return err
	}
	change, ok := meta.ParseChange(mode)
	if !ok {
		return command.Usagef("invalid mode: %s", filter.Quote(mode))
	}
	walk := vfs.Walk{Levels: 1, FollowRoot: true}
	if m.recursive {
		walk.Levels = 0
	}
	for _, name := range names {
		for entry := range walk.From(c.FS, name) {
			if info, err := infoOf(entry); err != nil {
				m.fail(c, "cannot access %s: %v", entry.Path, err)
				if m.verbose {
					c.Out.Println(command.Quote(entry.Path) + " could not be accessed")
				}
			} else if !meta.IsLink(info.Mode()) {
				m.apply(c, entry.Path, info.Mode(), change.Apply(info.Mode(), c.FS.Umask()))
			}
		}
	}
	return nil
}

func (m *chmod) splitOperands(c *command.Call) (mode string, names []string, err error) {
	args := c.Args
	if m.reference != "" {
		info, err := c.FS.Stat(m.reference)
		if err != nil {
			return "", nil, filter.Because("failed to get attributes of "+command.Quote(m.reference), err)
		}
		args = slices.Insert(args, 0, "="+strconv.FormatUint(uint64(meta.BitsOf(info.Mode())), 8))
	} else if m.dashed != nil {
		args = slices.Insert(args, 0, strings.Join(m.dashed, ","))
	}
	if len(args) < 2 {
		return "", nil, filter.Operands(c.Args, 2, 2)
	}
	return args[0], args[1:], nil
}

func (m *chmod) apply(c *command.Call, name string, mode fs.FileMode, bits meta.Bits) {
	old := meta.BitsOf(mode)
	shown := func(bits meta.Bits) string { return fmt.Sprintf("%04o (%s)", uint32(bits), bits) }
	if bits == old { // Under /kb, setting it again would leave a draft.
		if m.verbose {
			c.Out.Println("mode of " + command.Quote(name) + " retained as " + shown(old))
		}
	} else if err := c.FS.Chmod(name, bits.Mode()); err != nil {
		m.fail(c, "changing permissions of %s: %v", name, err)
	} else if m.verbose || m.changes {
		c.Out.Println("mode of " + command.Quote(name) + " changed from " + shown(old) + " to " + shown(bits))
	}
}

func (m *chmod) fail(c *command.Call, format, name string, err error) {
	if c.Status = 1; !m.quiet {
		c.Warnf(format, command.Quote(name), err)
	}
}
