package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lx/internal/app/launch"
	"lx/kb/profile"
)

func (a *app) mcpConfigCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config [claude|codex|gemini|vscode]",
		Short: "Print how to register 'lx mcp serve' with an agent's client",
		Long: `Print the command that registers 'lx mcp serve' with a client, or with no client
named, the JSON that most others take. Nothing is changed.

A client may start its servers with almost no environment. So this names the
variables by which lx finds your drafts, login, endpoint and proxy, but never a
token or a password. The flags are passed on to the server.`,
		Example:   "  lx mcp config claude\n  lx mcp config codex --space Handbook --write none",
		ValidArgs: launch.Clients,
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, operands []string) error {
			// Unlike os.Executable, this keeps a link that a package manager points at each new version.
			program, err := exec.LookPath(os.Args[0])
			if err != nil {
				program, err = os.Executable()
			}
			if err == nil {
				program, err = filepath.Abs(program)
			}
			flags, flagsErr := flagsToPassOn(cmd.Flags())
			if err := errors.Join(err, flagsErr); err != nil {
				return err
			}
			server, notes, err := launch.Describe(program, flags)
			if err != nil {
				return err
			}
			if len(operands) == 0 {
				fmt.Println(server.JSON())
			} else {
				fmt.Println(server.AddCommand(operands[0]))
			}
			for _, text := range notes {
				note("%s", text)
			}
			return nil
		},
	}
	a.sourceFlags(cmd.Flags())
	a.scriptFlags(cmd.Flags())
	return cmd
}

// flagsToPassOn returns the flags that were typed, in a form that holds in any directory.
func flagsToPassOn(flags *pflag.FlagSet) (passed []launch.Flag, err error) {
	for _, given := range givenFlags(flags) {
		if _, builtIn := profile.Text(given.Value); given.Name == "path" || given.Name == "profile" && !builtIn {
			if given.Value, err = filepath.Abs(given.Value); err != nil {
				return nil, err
			}
		}
		passed = append(passed, launch.Flag(given))
	}
	return passed, nil
}
