package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
)

var (
	mkdirCommand = command.Command{Name: "mkdir", Usage: "[OPTION]... DIRECTORY...", Summary: "make directories", New: command.New[mkdir]}
	rmdirCommand = command.Command{Name: "rmdir", Usage: "[OPTION]... DIRECTORY...", Summary: "remove empty directories", New: command.New[rmdir]}
)

type mkdir struct {
	mode             meta.Change
	parents, verbose bool
}

// Flags declares GNU's flags.
func (m *mkdir) Flags(set *option.Set) {
	set.Bool(&m.parents, "-p, --parents", "make missing parents, and accept a directory that exists")
	set.Value("-m, --mode=MODE", "set the permissions, as chmod does", func(value string) error {
		var ok bool
		if m.mode, ok = meta.ParseChange(value); !ok {
			return fmt.Errorf("invalid mode %s", filter.Quote(value))
		}
		return nil
	})
	set.Bool(&m.verbose, "-v, --verbose", "say what is made")
}

// Run makes each directory.
func (m *mkdir) Run(_ context.Context, c *command.Call) error {
	if len(c.Args) == 0 {
		return errMissingOperand()
	}
	for _, name := range c.Args {
		if m.parents && !m.makeParents(c, name) {
			continue
		}
		err := m.make(c, name)
		if err == nil && m.mode != nil {
			err = c.FS.Chmod(name, m.mode.Apply(fs.ModeDir|fs.ModePerm, c.FS.Umask()).Mode())
		}
		if err != nil && (!m.parents || checkDir(c.FS, name) != nil) {
			c.Failf("cannot create directory %s: %v", filter.Quote(name), err)
		}
	}
	return nil
}

func (m *mkdir) make(c *command.Call, name string) error {
	err := c.FS.Mkdir(cmp.Or(strings.TrimRight(name, "/"), name), fs.ModePerm)
	if err == nil && m.verbose {
		c.Out.Println("mkdir: created directory " + command.Quote(name))
	}
	return err
}

func (m *mkdir) makeParents(c *command.Call, name string) bool {
	name = strings.TrimRight(name, "/")
	for end := 1; end < len(name); end++ {
		if name[end] != '/' || name[end-1] == '/' {
			continue
		}
		err := m.make(c, name[:end])
		if errors.Is(err, fs.ErrExist) {
			err = checkDir(c.FS, name[:end])
		}
		if err != nil {
			c.Failf("cannot create directory %s: %v", filter.Quote(name[:end]), err)
			return false
		}
	}
	return true
}

type rmdir struct{ parents, passOverFull, verbose bool }

// Flags declares GNU's flags.
func (r *rmdir) Flags(set *option.Set) {
	set.Bool(&r.parents, "-p, --parents", "remove each directory of the path too")
	set.Bool(&r.passOverFull, "--ignore-fail-on-non-empty", "pass over directories that are not empty")
	set.Bool(&r.verbose, "-v, --verbose", "say what is removed")
}

// Run removes each directory.
func (r *rmdir) Run(_ context.Context, c *command.Call) error {
	if len(c.Args) == 0 {
		return errMissingOperand()
	}
	for _, name := range c.Args {
		for kind := ""; r.remove(c, kind, name) && r.parents && strings.Contains(strings.TrimRight(name, "/"), "/"); kind = "directory " {
			name, _ = meta.Split(name)
		}
	}
	return nil
}

func (r *rmdir) remove(c *command.Call, kind, name string) bool {
	if r.verbose {
		c.Out.Println("rmdir: removing directory, " + command.Quote(name))
	}
	info, err := c.FS.Lstat(name)
	switch {
	case err != nil:
	case !info.IsDir():
		err = syscall.ENOTDIR
	case meta.Base(name) == ".":
		err = syscall.EINVAL
	default:
		err = c.FS.Remove(name)
	}
	if err != nil && (!r.passOverFull || !errors.Is(err, syscall.ENOTEMPTY)) {
		c.Failf("failed to remove %s%s: %v", kind, command.Quote(name), err)
	}
	return err == nil
}
