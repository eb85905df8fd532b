package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"lx/internal/app/plugins"
	"lx/internal/app/progress"
	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
	"lx/shell/repl"
)

func pluginAddCommand(library *plugins.Library) *cobra.Command {
	var yes bool
	var grants plugins.Grants
	var readable, writable []string
	cmd := &cobra.Command{
		Use:   "add NAME|npm:PACKAGE|pypi:PACKAGE...",
		Short: "Add programs of this machine, or install packages, once you have seen what they may reach",
		Long: "Add programs of this machine, or install packages, once you have seen what they may reach.\n\n" +
			"NAME may be a path. The grants are for each plugin that is named. Adding one again updates it, and replaces its grants.",
		Example: "  lx plugin add python3 perl tar\n  lx plugin add npm:prettier pypi:csvkit\n  lx plugin add --read-folder ~/datasets python3",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, wanted []string) error {
			for i, dir := range slices.Concat(readable, writable) {
				grants.Folders = append(grants.Folders, plugins.Folder{Path: dir, Writable: i >= len(readable)})
			}
			plans, err := planPlugins(cmd.Context(), library, wanted, grants)
			if err != nil {
				return err
			}
			for _, plan := range plans {
				fmt.Fprint(os.Stderr, plan.Describe())
			}
			if !yes && !agreed("Let every script and agent of yours run this?") {
				return errors.New("nothing was added; answer y, or pass --yes")
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return addPlugins(ctx, plans)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&grants.Network, "network", false, "grant the network, with this machine's own services")
	flags.StringArrayVar(&readable, "read-folder", nil, "grant the host's `DIR` to read, at /mnt/NAME; repeat it for more")
	flags.StringArrayVar(&writable, "write-folder", nil, "grant `DIR` to read and change")
	flags.StringArrayVar(&grants.Variables, "env", nil, "grant the host's variable `NAME`; repeat it for more")
	return cmd
}

func planPlugins(ctx context.Context, library *plugins.Library, wanted []string, grants plugins.Grants) (plans []*plugins.Plan, err error) {
	if err := plugins.Check(ctx); err != nil {
		return nil, err
	}
	builtIn, err := builtInCommands(ctx)
	if err != nil {
		return nil, err
	}
	for _, text := range wanted {
		plan, err := library.Plan(text, grants, builtIn)
		if err != nil {
			return nil, err
		} else if slices.ContainsFunc(plans, func(other *plugins.Plan) bool { return other.Name == plan.Name }) {
			return nil, fmt.Errorf("two plugins would be called %s", plan.Name)
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

// builtInCommands names those of a session, at the prompt too.
func builtInCommands(ctx context.Context) ([]string, error) {
	prompt := repl.New(repl.Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	s, err := session.Open(ctx, session.Options{Source: source.Options{Demo: true}, Limits: shell.DefaultLimits(), NoPlugins: true, Shell: prompt.Options()})
	if err != nil {
		return nil, err
	}
	return append(s.CommandNames(), "plugin", "ask"), s.Close()
}

// installsAtOnce bounds the installs that run side by side.
const installsAtOnce = 4

// addPlugins prints a line for each step, and on a terminal shows below them what is still going on.
func addPlugins(ctx context.Context, plans []*plugins.Plan) error {
	line, started := progress.NewLine(os.Stderr), time.Now()
	defer line.Clear()
	steps, results := line.Above(os.Stderr), line.Above(os.Stdout)
	failures := make([]error, len(plans))
	var running sync.Map
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		var installs errgroup.Group
		installs.SetLimit(installsAtOnce)
		for i, plan := range plans {
			installs.Go(func() error {
				running.Store(plan, nil)
				defer running.Delete(plan)
				if err := plan.Add(ctx, func(doing string) { fmt.Fprintf(steps, "%s: %s\n", plan.Name, doing) }); err != nil {
					failures[i] = fmt.Errorf("%s was not added: %w", plan.Name, err)
				} else {
					fmt.Fprintf(results, "added %s: scripts can run %s\n", plan.Name, strings.Join(plan.CommandNames(), " "))
				}
				return nil
			})
		}
		_ = installs.Wait() // Each has its own failure.
	}()
	for tick := time.Tick(time.Second); ; {
		select {
		case <-finished:
			return errors.Join(failures...)
		case <-tick:
			var names []string
			for _, plan := range plans {
				if _, busy := running.Load(plan); busy {
					names = append(names, plan.Name)
				}
			}
			line.Show(fmt.Sprintf("installing %s: %v", strings.Join(names, ", "), time.Since(started).Round(time.Second)))
		}
	}
}
