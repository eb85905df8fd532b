package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/internal/app/source"
	"lx/kb/lexiang"
)

func (a *app) resourceCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "resource",
		Short:   "List or read the service's resources, such as its guides to its tools",
		Example: "  lx mcp resource list",
	}, a.resourceListCommand(), a.resourceReadCommand())
}

func (a *app) resourceListCommand() *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{Use: "list", Short: "List the service's resources", Example: "  lx mcp resource list --format json", Args: cobra.NoArgs}
	choiceFlag(cmd, &format, "format", "f", "how to print the list", output.Columns, output.JSON)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withService(cmd.Context(), func(ctx context.Context, service *source.Source) error {
			resources, err := service.Lexiang.Client().Resources(ctx)
			if err != nil {
				return err
			}
			if format == output.JSON {
				return output.PrintValue(os.Stdout, append([]lexiang.Resource{}, resources...))
			}
			table := output.Table{Header: []string{"URI", "NAME", "DESCRIPTION"}}
			for _, resource := range resources {
				table.Rows = append(table.Rows, []string{resource.URI, resource.Name, firstSentence(resource.Description)})
			}
			return table.Print(os.Stdout, format)
		})
	}
	return cmd
}

func (a *app) resourceReadCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "read URI",
		Short:   "Print one of the service's resources",
		Example: "  lx mcp resource read lexiang://docs/block-mdx/v0",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, operands []string) error {
			return a.withService(cmd.Context(), func(ctx context.Context, service *source.Source) error {
				parts, err := service.Lexiang.Client().ReadResource(ctx, operands[0])
				if err != nil {
					return err
				}
				for _, part := range parts {
					if err := printText(part.Text + string(part.Blob)); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
}
