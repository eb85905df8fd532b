package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"lx/internal/app/source"
)

// interruptible returns a context that the first Ctrl-C or SIGTERM ends. A second ends the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // This waits for another thread, which an exiting process need not do.
	return ctx, cancel
}

// withService connects to Lexiang for the length of one command.
func (a *app) withService(ctx context.Context, use func(context.Context, *source.Source) error) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	opened, err := source.Connect(ctx, a.Source)
	if err != nil {
		return err
	}
	return errors.Join(use(ctx, opened), opened.Close())
}

type runFunc = func(*cobra.Command, []string) error

// interruptibly ends the command's context at Ctrl-C.
func interruptibly(run runFunc) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
}
