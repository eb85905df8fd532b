package cli

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/kb/lexiang/blocks"
	"lx/mdx"
	"lx/mdx/blockapi"
)

func (a *app) blockListCommand(name, short string, show func([]blocks.Match) error) *cobra.Command {
	c := a.newBlockCommand(name, short, "-r")
	recursive := c.Flags().BoolP("recursive", "r", false, "show every depth")
	return c.reading(func(page *blocks.Page) error {
		all, err := page.Search(c.block, blocks.ByText, "")
		if err != nil {
			return err
		}
		return show(slices.DeleteFunc(all, func(m blocks.Match) bool { return !*recursive && len(m.Path) > 0 }))
	})
}

func printBlockTable(matches []blocks.Match) error {
	table := output.Table{Header: []string{"ID", "TYPE", "TEXT"}}
	for _, m := range matches {
		table.Rows = append(table.Rows, []string{m.ID, strings.Repeat("  ", len(m.Path)) + string(m.Type), m.Text})
	}
	return table.Print(os.Stdout, output.Columns)
}

func printBlockTree(matches []blocks.Match) error {
	lastChild := map[string]string{}
	for _, m := range matches {
		lastChild[strings.Join(m.Path, " ")] = m.ID
	}
	out := bufio.NewWriter(os.Stdout)
	for _, m := range matches {
		for depth, id := range append(m.Path, m.ID) {
			more, last := "│   ", "    "
			if depth == len(m.Path) {
				more, last = "├── ", "└── "
			}
			if lastChild[strings.Join(m.Path[:depth], " ")] == id {
				more = last
			}
			fmt.Fprint(out, more)
		}
		fmt.Fprintln(out, strings.TrimSpace(output.Line(fmt.Sprintf("[%s] %s %s", m.Type, m.ID, m.Text))))
	}
	return out.Flush()
}

func (a *app) blockGetCommand() *cobra.Command {
	c := a.newBlockCommand("get", "Print one block as JSON, or with its descendants as MDX", "-b BLOCK -f mdx", "block-id")
	var format string
	choiceFlag(c.Command, &format, "format", "f", "how to print it", "json", "mdx")
	return c.reading(func(page *blocks.Page) error {
		parent, tree, err := page.Subtree(c.block)
		switch {
		case err != nil:
			return err
		case format == "json" && len(tree) == 1 && tree[0].ID == c.block:
			return output.PrintValue(os.Stdout, blockapi.Flatten(parent, tree)[0])
		}
		return printBlocks(format, parent, tree)
	})
}

func (a *app) blockExportCommand() *cobra.Command {
	c := a.newBlockCommand("export", "Print a page, or a block with its descendants", "> page.mdx")
	var format string
	choiceFlag(c.Command, &format, "format", "f", "how to print it (markdown is the same as mdx)", "mdx", "json", "markdown")
	return c.reading(func(page *blocks.Page) error {
		parent, tree, err := page.Subtree(c.block)
		if err != nil {
			return err
		}
		return printBlocks(format, parent, tree)
	})
}

func printBlocks(format, parent string, tree []*mdx.Block) error {
	if format == "json" {
		return output.PrintValue(os.Stdout, blockapi.Flatten(parent, tree))
	}
	return printText(string(mdx.Render(tree)))
}

func (a *app) blockFindCommand() *cobra.Command {
	c := a.newBlockCommand("find", "Find blocks by text, heading or type", "-m heading -q Setup", "query")
	var found struct {
		Query   string         `json:"query"`
		Mode    blocks.Mode    `json:"mode"`
		Count   int            `json:"count"`
		Matches []blocks.Match `json:"matches"`
	}
	c.Flags().StringVarP(&found.Query, "query", "q", "", "the `TEXT` or block type to find, in any case")
	choiceFlag(c.Command, &found.Mode, "mode", "m", "what to look at", blocks.ByText, blocks.ByHeading, blocks.ByType)
	limit := c.Flags().Int("limit", 20, "the most matches to print; 0 is no limit")
	return c.reading(func(page *blocks.Page) (err error) {
		if found.Matches, err = page.Search(c.block, found.Mode, found.Query); err != nil {
			return err
		}
		if *limit > 0 && len(found.Matches) > *limit {
			note("%d of %d matches are shown; raise --limit", *limit, len(found.Matches))
			found.Matches = found.Matches[:*limit]
		}
		found.Count = len(found.Matches)
		return output.PrintValue(os.Stdout, found)
	})
}

func blockConvertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "convert",
		Short:   "Turn MDX into blocks or back, with no login",
		Example: "  lx block convert --content '# Title'\n  lx block convert --file blocks.json --to mdx",
		Args:    cobra.NoArgs,
	}
	given := contentFlags(cmd, "from")
	var format string
	choiceFlag(cmd, &format, "to", "", "what to print (blocks is a create call's arguments, json their list alone)", "blocks", "json", "mdx")
	cmd.RunE = func(*cobra.Command, []string) error {
		tree, err := given.read()
		if err == nil && format != "mdx" {
			tree, err = blockapi.Fit(nil, tree)
		}
		switch {
		case err != nil:
			return err
		case format == "blocks":
			return output.PrintValue(os.Stdout, blocks.NewRequest(tree))
		case format == "json":
			return output.PrintValue(os.Stdout, blocks.NewRequest(tree).Descendant)
		}
		return printText(string(mdx.Render(tree)))
	}
	return cmd
}
