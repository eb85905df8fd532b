package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/vfs"
)

var mktempCommand = command.Command{
	Name: "mktemp", Usage: "[OPTION]... [TEMPLATE]", Summary: "make a file or directory with a new name, and print it",
	Details: "TEMPLATE holds XXX, or more of them. Without one, the file is tmp.XXXXXXXXXX in $TMPDIR or /tmp.", New: command.New[mktemp],
}

const (
	randomLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	maxTries      = 1000
)

type mktemp struct {
	directory, dryRun, quiet bool
	inDir, nameOnly          bool
	dir, suffix              string
}

// Flags declares GNU's flags.
func (m *mktemp) Flags(set *option.Set) {
	setDir := func(dir string) error {
		m.inDir, m.dir = true, dir
		return nil
	}
	set.Bool(&m.directory, "-d, --directory", "make a directory")
	set.Bool(&m.dryRun, "-u, --dry-run", "only print a name")
	set.Bool(&m.quiet, "-q, --quiet", "say nothing if it cannot be made")
	set.String(&m.suffix, "--suffix=SUFFIX", "end the name with SUFFIX")
	set.Value("-p DIR", "make it in DIR", setDir)
	set.Value("--tmpdir[=DIR]", "make it in DIR, $TMPDIR or /tmp", setDir)
	set.Bool(&m.nameOnly, "-t", "make it in $TMPDIR, the DIR of -p, or /tmp")
}

// Run tries names until one is free.
func (m *mktemp) Run(_ context.Context, c *command.Call) error {
	template, err := m.template(c)
	if err != nil {
		return err
	}
	end := strings.LastIndexByte(template, 'X') + 1
	start := len(strings.TrimRight(template[:end], "X"))
	name := []byte(template + m.suffix)
	for range maxTries {
		for i := start; i < end; i++ {
			name[i] = randomLetters[rand.IntN(len(randomLetters))]
		}
		if err = m.create(c, string(name)); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	switch {
	case err == nil:
		c.Out.Line(name)
		return nil
	case m.quiet:
		return command.Exit(1)
	case m.directory:
		return filter.Because("failed to create directory via template "+filter.Quote(template+m.suffix), err)
	}
	return filter.Because("failed to create file via template "+filter.Quote(template+m.suffix), err)
}

// template is the path to make, up to the suffix of --suffix.
func (m *mktemp) template(c *command.Call) (string, error) {
	template := "tmp.XXXXXXXXXX"
	if len(c.Args) > 0 {
		template = c.Args[0]
	}
	end := strings.LastIndexByte(template, 'X') + 1
	switch quoted := filter.Quote(template); {
	case len(c.Args) > 1:
		return "", command.Usagef("too many templates")
	case m.suffix != "" && end < len(template):
		return "", fmt.Errorf("with --suffix, template %s must end in X", quoted)
	case !strings.HasSuffix(template[:end], "XXX"):
		return "", fmt.Errorf("too few X's in template %s", quoted)
	case strings.Contains(template[end:]+m.suffix, "/"):
		return "", fmt.Errorf("invalid suffix %s, contains directory separator", filter.Quote(template[end:]+m.suffix))
	case m.nameOnly && strings.Contains(template, "/"):
		return "", fmt.Errorf("invalid template, %s, contains directory separator", quoted)
	case m.nameOnly:
		return vfs.Child(cmp.Or(c.Getenv("TMPDIR"), m.dir, "/tmp"), template), nil
	case !m.inDir && len(c.Args) > 0:
		return template, nil
	case template[0] == '/':
		return "", fmt.Errorf("invalid template, %s; with --tmpdir, it may not be absolute", quoted)
	}
	return vfs.Child(cmp.Or(m.dir, c.Getenv("TMPDIR"), "/tmp"), template), nil
}

func (m *mktemp) create(c *command.Call, name string) error {
	switch {
	case m.dryRun:
		if _, err := c.FS.Lstat(name); err == nil {
			return fs.ErrExist
		}
		return nil
	case m.directory:
		return c.FS.Mkdir(name, 0o700)
	}
	return createEmpty(c, name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
