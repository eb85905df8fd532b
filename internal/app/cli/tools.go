package cli

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/kb/lexiang/account"
	"lx/kb/lexiang/catalog"
)

type catalogLoader func(context.Context, account.Account) (*catalog.Catalog, error)

func (a *app) toolsCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "tools",
		Short: "Show the service's tools, each of which is a command too",
		Long: `Show the service's tools. Each is a command too, as 'lx NAMESPACE COMMAND'.

Their schemas are fetched when first needed, and again after a day.`,
		Example: "  lx tools list\n  lx team list -o table",
	},
		a.catalogCommand("sync", "Fetch the schemas now", catalog.Sync, printCatalogVersion),
		a.catalogCommand("version", "Show when the schemas were fetched", catalog.Load, printCatalogVersion),
		a.catalogCommand("categories", "List the categories of tools", catalog.Load, printCategories),
		a.catalogCommand("schema", "Print every schema as JSON", catalog.Load, func(c *catalog.Catalog) error { return output.PrintValue(os.Stdout, c) }),
		a.listToolsCommand("List the tools, and the command for each", "  lx tools list -c entry", catalog.Load),
	)
}

func (a *app) catalogCommand(name, short string, load catalogLoader, show func(*catalog.Catalog) error) *cobra.Command {
	return &cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  lx tools " + name,
		Args:    cobra.NoArgs,
		RunE: interruptibly(func(cmd *cobra.Command, _ []string) error {
			user, err := account.Resolve(a.Source.Account)
			if err != nil {
				return err
			}
			tools, err := load(cmd.Context(), user)
			if err != nil {
				return err
			}
			return show(tools)
		}),
	}
}

func printCatalogVersion(c *catalog.Catalog) error {
	_, err := fmt.Printf("%d tools in %d categories, fetched %s\n", len(c.Tools), len(c.Categories), c.Version.Format(time.RFC3339))
	return err
}

func printCategories(c *catalog.Catalog) error {
	table := output.Table{Header: []string{"CATEGORY", "TOOLS", "DESCRIPTION"}}
	for _, category := range c.Categories {
		table.Rows = append(table.Rows, []string{category.Name, strconv.Itoa(category.Count), category.Description})
	}
	return table.Print(os.Stdout, output.Columns)
}

func (a *app) listToolsCommand(short, example string, load catalogLoader) (cmd *cobra.Command) {
	var category string
	var format output.Format
	cmd = a.catalogCommand("list", short, load, func(c *catalog.Catalog) error {
		rows := slices.DeleteFunc(c.Rows(builtIn(cmd.Root())), func(row catalog.Row) bool {
			return category != "" && category != row.Category && category != catalog.NamespaceOf(row.Category)
		})
		if len(rows) == 0 && category != "" {
			return fmt.Errorf("no tool is in the category %q; see 'lx tools categories'", category)
		} else if format == output.JSON {
			return output.PrintValue(os.Stdout, rows)
		}
		table := output.Table{Header: []string{"TOOL", "COMMAND", "DESCRIPTION"}}
		for _, row := range rows {
			table.Rows = append(table.Rows, []string{row.Name, row.Command, firstSentence(row.Description)})
		}
		return table.Print(os.Stdout, format)
	})
	cmd.Example = example
	cmd.Flags().StringVarP(&category, "category", "c", "", "list only this category or namespace")
	choiceFlag(cmd, &format, "format", "f", "how to print the list", output.Columns, output.JSON)
	return cmd
}

// firstSentence makes a summary of a description from the server.
func firstSentence(text string) string {
	return output.Line(sentenceEnd().ReplaceAllString(strings.TrimSpace(text), "$1"))
}

// sentenceEnd also matches a space between Chinese words, which is where the service's text had a line end.
var sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)(?:\n|。|\. |(\p{Han}) \p{Han}).*`) })
