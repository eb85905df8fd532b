package cli

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"lx/internal/app/session"
	"lx/internal/serve/editor"
)

func (a *app) serveCommand() *cobra.Command {
	var verbose bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer an editor's JSON-RPC 2.0 on standard input and output",
		Long: `Answer an editor's JSON-RPC 2.0 on standard input and output, one message to a line.

"initialize" lists the methods, and any other a/b calls the service's tool a_b.
The flags that choose a source and limit scripts are for shell/exec, but --demo
and --write none hold for every method. For agents, see 'lx mcp serve'.`,
		Example: `  echo '{"jsonrpc":"2.0","id":1,"method":"shell/exec","params":{"command":"ls"}}' | lx serve --demo`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server := editor.Server{Options: a.Options, Version: release, Log: slog.New(slog.DiscardHandler), Die: dieWithStderr}
			if verbose {
				server.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
			}
			return server.Serve(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "log each request to standard error")
	a.sourceFlags(cmd.Flags())
	a.scriptFlags(cmd.Flags())
	return cmd
}

func dieWithStderr(result session.Result) {
	fmt.Fprint(os.Stderr, result.Stderr)
	os.Exit(result.Status)
}
