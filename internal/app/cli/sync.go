package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"lx/internal/app/progress"
	"lx/internal/app/source"
	"lx/internal/base/plural"
	"lx/kb"
	"lx/vfs"
)

func (a *app) syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Fetch every page now, so that later searches need no network",
		Long: `Fetch every page now, so that later searches need no network.

Any read fills the cache too, so this is never required. If it is cut short, the
next run goes on from there.`,
		Example: "  lx sync\n  lx sync --space Handbook",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withOpened(cmd.Context(), source.Open, syncSource)
		},
	}
	a.sourceFlags(cmd.Flags())
	return cmd
}

func syncSource(ctx context.Context, s *source.Source) error {
	if s.Overlay == nil {
		return source.ErrNone
	} else if s.KB == nil {
		return errors.New("a folder is read in place, so there is nothing to sync")
	}
	start, line, failures := time.Now(), progress.NewLine(os.Stderr), 0
	var last kb.SyncStep
	for step := range s.KB.Sync(ctx) {
		last = step
		if step.Err == nil && step.Unextracted {
			line.Clear()
			fmt.Fprintf(os.Stderr, "lx: note: %s: %v\n", step.Path, kb.ErrNotExtracted)
		}
		if step.Err == nil {
			line.Show(progress.Bar(step.Done, step.Found) + " pages")
			continue
		}
		if line.Clear(); errors.Is(step.Err, vfs.ErrUnavailable) || ctx.Err() != nil {
			break
		}
		fmt.Fprintf(os.Stderr, "lx: %s: %s\n", step.Path, vfs.Reason(step.Err))
		failures++
	}
	line.Clear()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(last.Err, vfs.ErrUnavailable):
		return errors.New(vfs.Reason(last.Err))
	case failures > 0:
		return fmt.Errorf("%d could not be read; run 'lx sync' again to try only those", failures)
	}
	fmt.Printf("%s cached; %s fetched, in %v\n", plural.Count(last.Done, "page is", "pages are"), plural.Count(last.Fetched, "was", "were"),
		time.Since(start).Round(time.Millisecond))
	return nil
}
