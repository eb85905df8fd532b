package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/internal/app/source"
	"lx/internal/base/plural"
	"lx/internal/base/screen"
	"lx/kb/profile"
	"lx/kb/resources"
)

func (a *app) sourceCheckCommand() *cobra.Command {
	var options profile.CheckOptions
	var verbose bool
	cmd := &cobra.Command{
		Use:   "check [NAME]",
		Short: "Try each step of a profile on its server, and say which is wrong",
		Long: `Try each step of a profile on its server, and say which is wrong.

Name a saved source, or give --profile with --mcp or --url. The check makes a
scratch page named Lxcheck..., edits, renames and deletes it, and changes nothing else.

With --mcp and no profile, it prints the server's tools, to write a profile from.`,
		Example: `  lx source check --mcp 'my-wiki-server --stdio'
  lx source check --mcp 'my-wiki-server --stdio' --profile my-wiki.yaml
  lx source check wiki --read-only`,
		Args: cobra.MaximumNArgs(1),
		RunE: interruptibly(func(cmd *cobra.Command, names []string) error {
			a.Source.Saved = names
			chosen, err := a.Source.One()
			if err != nil {
				return err
			} else if chosen.Profile == "" && chosen.MCP == "" {
				return usageError("name a source that has a profile, or give --profile; 'lx doctor' checks Lexiang")
			}
			config, _, err := source.ProfileConfig(chosen)
			if err != nil {
				return err
			} else if chosen.Profile == "" {
				return printTools(cmd.Context(), config.MCP)
			}
			if verbose {
				config.Trace = func(step, reply string) { fmt.Fprintf(os.Stderr, "%s replies: %.2000s\n", step, screen.OneLine(reply)) }
			}
			if len(chosen.Spaces) > 0 {
				options.Space = chosen.Spaces[0]
			}
			return checkProfile(cmd.Context(), chosen.Profile, config, options)
		}),
	}
	flags := cmd.Flags()
	a.whichSourceFlags(flags)
	flags.Lookup("path").Hidden, flags.Lookup("demo").Hidden = true, true
	flags.BoolVar(&options.ReadOnly, "read-only", false, "make no scratch page")
	flags.StringVar(&options.Under, "under", "", "make the scratch page in this `folder or page`")
	flags.BoolVarP(&verbose, "verbose", "v", false, "print the start of each reply")
	return cmd
}

func printTools(ctx context.Context, config resources.Config) error {
	server, err := resources.NewTools(config)
	if err != nil {
		return err
	}
	defer server.Close()
	tools, err := server.List(ctx)
	if err != nil {
		return err
	}
	return output.PrintValue(os.Stdout, tools)
}

func checkProfile(ctx context.Context, nameOrFile string, config profile.Config, options profile.CheckOptions) error {
	p, err := profile.Load(nameOrFile)
	if err != nil {
		return err
	}
	server, err := profile.Connect(p, config)
	if err != nil {
		return err
	}
	defer server.Close()
	wrong := 0
	server.Check(ctx, options, func(found profile.Finding) {
		fmt.Printf("%-5s  %-7s  %s\n", found.Level, found.Step, screen.OneLine(strings.TrimPrefix(found.Text, found.Step+": ")))
		if found.Level == profile.Wrong {
			wrong++
		}
	})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if wrong > 0 {
		return fmt.Errorf("%s wrong", plural.Count(wrong, "thing is", "things are"))
	}
	return nil
}

func sourceProfileCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "profile NAME",
		Short:     "Print a built-in profile, to start your own from",
		Long:      "Print a built-in profile, to start your own from: " + strings.Join(profile.BuiltIn(), ", ") + ".",
		Example:   "  lx source profile gitea > my-wiki.yaml",
		ValidArgs: profile.BuiltIn(),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, names []string) error {
			text, _ := profile.Text(names[0])
			_, err := os.Stdout.Write(text)
			return err
		},
	}
}
