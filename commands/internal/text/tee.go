package text

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var teeCommand = command.Command{Name: "tee", Usage: "[OPTION]... [FILE]...", Summary: "copy standard input to files and to standard output", New: command.New[tee]}

type tee struct {
	mode int
	// onError is the mode of --output-error, or empty.
	onError string
}

type teeTarget struct {
	name string
	io.Writer
}

func (t *tee) Flags(set *option.Set) {
	t.mode = filter.Replace
	option.Choice(set, &t.mode, filter.Append, "-a, --append", "add to the files")
	set.Ignore("-i, --ignore-interrupts", "ignored")
	option.Choice(set, &t.onError, "warn-nopipe", "-p", "go on writing the files when a pipe closes")
	set.Value("--output-error[=MODE]", "on a failed write: warn, warn-nopipe, exit or exit-nopipe", func(value string) (err error) {
		t.onError, err = option.Match("--output-error", cmp.Or(value, "warn-nopipe"), "warn", "warn-nopipe", "exit", "exit-nopipe")
		return err
	})
}

func (t *tee) Run(_ context.Context, c *command.Call) error {
	targets := []teeTarget{{"standard output", c.Stdout}}
	for _, name := range c.Args {
		file, err := c.FS.OpenFile(name, t.mode, 0o666)
		if err != nil {
			if c.Failf("%s: %v", command.QuoteIfNeeded(name), err); strings.HasPrefix(t.onError, "exit") {
				return nil
			}
			continue
		}
		defer func() {
			if err := file.Close(); err != nil {
				c.Failf("%s: %v", command.QuoteIfNeeded(name), err)
			}
		}()
		targets = append(targets, teeTarget{name, file})
	}
	var stop error
	for in := range c.InputsFailing(nil, "", "read error: %[2]v") {
		for block := range filter.Blocks(in) {
			targets = slices.DeleteFunc(targets, func(target teeTarget) bool {
				if stop != nil {
					return false
				}
				_, err := target.Write(block)
				if err != nil {
					stop = t.failed(c, target.name, err)
				}
				return err != nil
			})
			if stop != nil || len(targets) == 0 {
				break
			}
		}
	}
	return stop
}

// failed reports a failed write, and returns an error if it ends the command.
func (t *tee) failed(c *command.Call, name string, err error) error {
	if command.IsBrokenPipe(err) && t.onError == "" {
		return command.Exit(command.StatusBrokenPipe)
	} else if command.IsBrokenPipe(err) && strings.HasSuffix(t.onError, "-nopipe") {
		return nil
	} else if strings.HasPrefix(t.onError, "exit") {
		return filter.Named(name, err)
	}
	c.Failf("%s: %v", command.QuoteIfNeeded(name), err)
	return nil
}
