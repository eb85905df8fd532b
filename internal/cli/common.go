package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lx/internal/source"
	"lx/vfs"
)

// maxTextBytes bounds a file that a command reads whole.
const maxTextBytes = 64 << 20

type runFunc = func(*cobra.Command, []string) error

func note(format string, values ...any) { fmt.Fprintf(os.Stderr, "lx: note: "+format+"\n", values...) }

// interruptibly ends the command's context at Ctrl-C.
func interruptibly(run runFunc) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
}

// withService connects to Lexiang for the length of one command.
func (a *app) withService(ctx context.Context, use func(context.Context, *source.Source) error) error {
	return a.withOpened(ctx, source.Connect, use)
}

// readText reads a file, or standard input for "-", without its byte order mark.
func readText(name string) ([]byte, error) {
	from := os.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %s", name, vfs.Reason(err))
		}
		defer file.Close()
		from = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxTextBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %s", name, vfs.Reason(err))
	} else if len(text) > maxTextBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %s", name, vfs.FormatBytes(maxTextBytes))
	}
	return text, nil
}

// group makes a parent command fail on a word that is none of its commands, where cobra would print help and succeed.
func group(cmd *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(commands...)
	cmd.FParseErrWhitelist.UnknownFlags = true // The flags belong to the mistyped command.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return unknownCommand(cmd, args[0])
	}
	return cmd
}

// choice is a flag's value from a fixed list.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

// choiceFlag declares a flag whose default is the first value allowed.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, short, usage string, allowed ...T) {
	*value = allowed[0]
	c := &choice[T]{value: value}
	for _, one := range allowed {
		c.allowed = append(c.allowed, string(one))
	}
	cmd.Flags().VarP(c, name, short, usage+": "+strings.Join(c.allowed, ", "))
}

func (c *choice[T]) String() string    { return string(*c.value) }
func (c *choice[T]) Type() string      { return "string" }
func (c *choice[T]) Choices() []string { return c.allowed }

func (c *choice[T]) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return errors.New("use one of " + strings.Join(c.allowed, ", "))
	}
	*c.value = T(text)
	return nil
}
