package cli

import (
	"context"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/internal/app/source"
	"lx/kb/lexiang/catalog"
)

func (a *app) mcpCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "mcp",
		Short:   "Serve the shell to agents over MCP, or call the service's own tools",
		Example: "  lx mcp serve --demo",
	},
		a.mcpServeCommand(), a.mcpConfigCommand(), mcpWorkerCommand(), a.mcpCallCommand(), a.resourceCommand(),
		a.listToolsCommand("List the service's tools as they are now, hidden ones included", "  lx mcp list", catalog.Sync),
	)
}

func (a *app) mcpCallCommand() *cobra.Command {
	var params string
	cmd := &cobra.Command{
		Use:               "call TOOL",
		Short:             "Call one of the service's tools, and print its whole reply",
		Example:           `  lx mcp call search_kb_search -p '{"keyword": "超时"}'`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: offer(a.cachedTools),
		RunE: func(cmd *cobra.Command, operands []string) error {
			args, err := jsonArgs("--params", params)
			if err != nil {
				return err
			}
			return a.withService(cmd.Context(), func(ctx context.Context, service *source.Source) error {
				reply, err := service.Call(ctx, operands[0], args)
				if err != nil {
					return err
				}
				return printReply(output.Options{}, []byte(reply.Text), reply.Text)
			})
		},
	}
	cmd.Flags().StringVarP(&params, "params", "p", "{}", "the arguments, as a `JSON` object; - reads standard input")
	return cmd
}
