package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lx/internal/app/source"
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
		Short:   "Show what is cached for this endpoint and user",
		Example: "  lx cache status",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withService(cmd.Context(), func(_ context.Context, s *source.Source) error {
				dir, err := s.CacheDir()
				if err != nil {
					return err
				}
				held, err := kb.SummarizeCache(dir)
				fmt.Printf("directory  %s\npages      %d\nlistings   %d\nsize       %s\n",
					dir, held.Texts, held.Listings, vfs.FormatBytes(held.DiskBytes))
				return err
			})
		},
	}, &cobra.Command{
		Use:     "clear",
		Short:   "Empty the cache of every source; drafts are kept",
		Example: "  lx cache clear",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return clearCaches() },
	})
	return group(cmd)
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
	return errors.Join(err, source.RemoveCopies(""))
}
