package cli

import "github.com/spf13/cobra"

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the shell to agents over MCP, or call the service's own tools",
		Example: "  lx mcp serve --demo",
	}
	cmd.AddCommand(a.mcpServeCommand(), mcpWorkerCommand())
	return cmd
}
