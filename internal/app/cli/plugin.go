package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"lx/internal/app/plugins"
)

func (a *app) pluginCommand() *cobra.Command {
	library := plugins.Default()
	change := func(verb, short, done string, act func(context.Context, string) error) *cobra.Command {
		return &cobra.Command{
			Use: verb + " NAME...", Short: short, Example: "  lx plugin " + verb + " python3", Args: cobra.MinimumNArgs(1),
			ValidArgsFunction: offer(func() (names []string) {
				all, _ := library.List() // What can be read is offered.
				for _, p := range all {
					names = append(names, p.Name)
				}
				return names
			}),
			RunE: func(cmd *cobra.Command, names []string) (failures error) {
				for _, name := range names {
					err := act(cmd.Context(), name)
					if failures = errors.Join(failures, err); err == nil {
						fmt.Println(done, name)
					}
				}
				return failures
			},
		}
	}
	return group(&cobra.Command{Use: "plugin", Short: "Let scripts run real programs, such as python3, confined", Example: "  lx plugin add python3 tar npm:prettier"},
		pluginAddCommand(library), pluginListCommand(library),
		change("enable", "Let scripts run a plugin again", "enabled", library.Enable),
		change("disable", "Keep a plugin, but let no script run it", "disabled", library.Disable),
		change("remove", "Delete a plugin with its data, or a proposal", "removed", library.Remove),
	)
}

func pluginListCommand(library *plugins.Library) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the plugins with their commands and grants, and what agents have proposed",
		Example: "  lx plugin list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			all, err := library.List()
			if asJSON {
				return errors.Join(err, json.NewEncoder(os.Stdout).Encode(append([]plugins.Plugin{}, all...)))
			}
			return errors.Join(err, plugins.WriteTable(os.Stdout, all, true))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}
