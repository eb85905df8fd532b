package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lx/internal/app/source"
	"lx/internal/search/static"
	"lx/kb"
	"lx/vfs"
)

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cache",
		Short:   "Show or empty the cache of listings and pages",
		Example: "  lx cache status\n  lx cache clear",
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "status",
		Short:   "Show what is cached for this endpoint and user, or for each saved source",
		Example: "  lx cache status",
		Args:    cobra.NoArgs,
		RunE:    interruptibly(func(cmd *cobra.Command, _ []string) error { return a.showCaches(cmd.Context()) }),
	}, &cobra.Command{
		Use:     "clear",
		Short:   "Empty the cache of every source, and of models; drafts are kept",
		Example: "  lx cache clear",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return clearCaches() },
	})
	return group(cmd)
}

func (a *app) showCaches(ctx context.Context) error {
	if parts, err := a.Source.Each(); err != nil || !parts[0].FromSaved {
		return a.withService(ctx, func(_ context.Context, s *source.Source) error { return showCache(s) })
	}
	sources, err := source.OpenAll(ctx, a.Source)
	for _, s := range sources {
		fmt.Printf("source     %s\n", s.Options.Name)
		err = errors.Join(err, showCache(s))
	}
	return errors.Join(err, sources.Close())
}

func showCache(s *source.Source) error {
	dir, err := s.CacheDir()
	if err != nil {
		return err
	}
	held, err := kb.SummarizeCache(dir)
	fmt.Printf("directory  %s\npages      %d\nlistings   %d\nsize       %s\n", dir, held.Texts, held.Listings, vfs.FormatBytes(held.DiskBytes))
	return err
}

func clearCaches() error {
	root, err := source.CacheRoot()
	if err != nil {
		return err
	}
	caches, _ := os.ReadDir(root) // There is none before the first read.
	for _, cache := range caches {
		err = errors.Join(err, kb.ClearCache(filepath.Join(root, cache.Name())))
	}
	return errors.Join(err, source.RemoveCopies(""), static.ClearCache())
}
