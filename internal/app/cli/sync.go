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
	"lx/internal/search/static"
	"lx/internal/search/vectors"
	"lx/kb"
	"lx/kb/folder"
	"lx/vfs"
)

func (a *app) syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Fetch and index every page now, so that later searches are quick",
		Long: `Fetch and index every page now, so that later searches are quick and need no network.

Any read fills the cache too. A folder is indexed, and its texts are kept for
'changed --diff'. With
LX_EMBED_MODEL set, what has changed is also embedded, so that search can rank by
meaning. The model runs at LX_EMBED_URL. Without that it is a static model that lx
runs itself: a folder, or OWNER/NAME on the Hugging Face hub, which is downloaded once.
If a sync is cut short, the next goes on from there.`,
		Example: "  lx sync\n  lx sync --space Handbook\n  lx sync --path ~/notes",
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
	var err error
	if s.KB == nil {
		err = syncFolder(ctx, s)
	} else {
		err = syncPages(ctx, s)
	}
	// A few pages that cannot be read must not keep the rest from being embedded.
	if _, some := errors.AsType[unreadPages](err); err != nil && !some {
		return err
	}
	return cmp.Or(syncVectors(ctx, s), err)
}

// unreadPages counts those that a sync has failed to read.
type unreadPages int

func (n unreadPages) Error() string {
	return fmt.Sprintf("%d could not be read; run 'lx sync' again to try only those", int(n))
}

// logEvery is how often a long job says how far it is, where no terminal shows that.
const logEvery = 10 * time.Second

func fetchModel(ctx context.Context, s *source.Source) error {
	line := progress.NewLine(os.Stderr)
	defer line.Clear()
	var logged time.Time
	return s.FetchModel(ctx, func(so static.Progress) {
		total := max(so.Total, so.Done)
		line.Show(progress.Bar(int(so.Done>>20), int(total>>20)) + " MiB of the model")
		if !line.IsShown() && time.Since(logged) >= logEvery {
			fmt.Fprintf(os.Stderr, "lx: downloading the model: %d of %d MiB\n", so.Done>>20, total>>20)
			logged = time.Now()
		}
	})
}

func syncVectors(ctx context.Context, s *source.Source) error {
	if err := fetchModel(ctx, s); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("cannot embed the pages: %s", vfs.Reason(err)))
	}
	start, line := time.Now(), progress.NewLine(os.Stderr)
	logged := start
	done, err := s.SyncVectors(ctx, func(so vectors.Synced) {
		line.Show(progress.Bar(so.Done, so.Missing) + " pages embedded")
		if !line.IsShown() && time.Since(logged) >= logEvery {
			fmt.Fprintf(os.Stderr, "lx: %d of %d pages embedded\n", so.Done, so.Missing)
			logged = time.Now()
		}
	})
	line.Clear()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && done.Missing > 0:
		return fmt.Errorf("embedded %d of %d pages: %s; run 'lx sync' again to go on", done.Done, done.Missing, vfs.Reason(err))
	case err != nil:
		return fmt.Errorf("cannot embed the pages: %s", vfs.Reason(err))
	case done.Model != "":
		fmt.Printf("%s%s vectors of %q; %s embedded, in %v\n", s.Prefix(), plural.Count(done.Pages, "page has", "pages have"), done.Model,
			plural.Count(done.Sent, "passage was", "passages were"), time.Since(start).Round(time.Millisecond))
	}
	return nil
}

func syncFolder(ctx context.Context, s *source.Source) error {
	start, line := time.Now(), progress.NewLine(os.Stderr)
	done, err := s.Indexed.Sync(ctx, func(so folder.Synced) { line.Show(progress.Bar(min(so.Read, so.Files), so.Files) + " files") })
	line.Clear()
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("cannot index the folder: %s", vfs.Reason(err)))
	}
	if _, err := s.Indexed.History(ctx, start); err != nil {
		return err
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
		return unreadPages(failures)
	}
	fmt.Printf("%s%s cached; %s fetched, in %v\n", s.Prefix(), plural.Count(last.Done, "page is", "pages are"), plural.Count(last.Fetched, "was", "were"),
		time.Since(start).Round(time.Millisecond))
	return nil
}
