package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"lx/commands/command"
	"lx/internal/app/progress"
	"lx/internal/app/source"
	"lx/internal/base/plural"
	"lx/kb"
	"lx/kb/folder"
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
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			sources, err := source.OpenAll(ctx, a.Source)
			if err != nil {
				return err
			}
			return errors.Join(syncAll(ctx, sources), sources.Close())
		},
	}
	a.sourceFlags(cmd.Flags())
	return cmd
}

// syncAll goes on past a source that fails.
func syncAll(ctx context.Context, sources source.Set) (failure error) {
	for _, s := range sources {
		err := syncSource(ctx, s)
		if len(sources) == 1 || ctx.Err() != nil {
			return err
		} else if err != nil {
			fmt.Fprintf(os.Stderr, "lx: %s%v\n", s.Prefix(), err)
			failure = command.Exit(statusFailure)
		}
	}
	return failure
}

func syncSource(ctx context.Context, s *source.Source) error {
	if s.Overlay == nil {
		return s.Err()
	}
	if s.KB == nil {
		return syncFolder(ctx, s)
	}
	return syncPages(ctx, s)
}

func syncFolder(ctx context.Context, s *source.Source) error {
	start, line := time.Now(), progress.NewLine(os.Stderr)
	done, err := s.Indexed.Sync(ctx, func(so folder.Synced) { line.Show(progress.Bar(min(so.Read, so.Files), so.Files) + " files") })
	line.Clear()
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("cannot index the folder: %s", vfs.Reason(err)))
	}
	fmt.Printf("%s%s indexed; %s read, in %v\n", s.Prefix(), plural.Count(done.Files, "file is", "files are"), plural.Count(done.Read, "was", "were"),
		time.Since(start).Round(time.Millisecond))
	return nil
}

func syncPages(ctx context.Context, s *source.Source) error {
	start, line, failures := time.Now(), progress.NewLine(os.Stderr), 0
	var last kb.SyncStep
	for step := range s.KB.Sync(ctx) {
		last = step
		if step.Err == nil && step.Unextracted {
			line.Clear()
			fmt.Fprintf(os.Stderr, "lx: note: %s: %v\n", s.Dir()+step.Path, kb.ErrNotExtracted)
		}
		if step.Err == nil {
			line.Show(progress.Bar(step.Done, step.Found) + " pages")
			continue
		}
		if line.Clear(); errors.Is(step.Err, vfs.ErrUnavailable) || ctx.Err() != nil {
			break
		}
		fmt.Fprintf(os.Stderr, "lx: %s: %s\n", s.Dir()+step.Path, vfs.Reason(step.Err))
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
	fmt.Printf("%s%s cached; %s fetched, in %v\n", s.Prefix(), plural.Count(last.Done, "page is", "pages are"), plural.Count(last.Fetched, "was", "were"),
		time.Since(start).Round(time.Millisecond))
	return nil
}
