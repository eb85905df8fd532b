package cli

import (
	"github.com/spf13/cobra"

	"lx/kb/lexiang"
	"lx/kb/lexiang/blocks"
	"lx/mdx"
)

// withContent is editing for a command that takes content.
func (c *blockCommand) withContent(edit func(*blocks.Page, []*mdx.Block) error) (*cobra.Command, *content) {
	given := contentFlags(c.Command, "content-type")
	return c.editing(func(page *blocks.Page) error {
		return given.into(func(tree []*mdx.Block) error { return edit(page, tree) })
	}), given
}

func (a *app) blockCreateCommand() *cobra.Command {
	c := a.newBlockCommand("create", "Add blocks under a block, last or after one of its children", "--after-block-id BLOCK --content '- An item'")
	after := c.Flags().String("after-block-id", "", "put them after this `BLOCK`")
	cmd, given := c.withContent(func(page *blocks.Page, tree []*mdx.Block) error {
		if *after != "" {
			return page.InsertAfter(c.block, *after, tree)
		}
		return page.Append(c.block, tree)
	})
	cmd.Flags().StringSliceVar(&given.first, "children", nil, "for JSON, the `IDS` of the first level in order")
	return cmd
}

func (c *blockCommand) appending() *cobra.Command {
	cmd, _ := c.withContent(func(page *blocks.Page, tree []*mdx.Block) error { return page.Append(c.block, tree) })
	return cmd
}

func (a *app) blockAppendCommand() *cobra.Command {
	return a.newBlockCommand("append", "Add blocks at the end of a page or block", "--content '## Next steps'").appending()
}

func (a *app) blockImportCommand() *cobra.Command {
	c := a.newBlockCommand("import", "Add a file's content at the end of a page or block", "--file notes.md")
	c.Flags().IntVar(&c.perCall, "chunk-size", lexiang.MaxBatch, "the most top-level blocks in a call, up to 20")
	return c.appending()
}

func (a *app) blockInsertCommand() *cobra.Command {
	c := a.newBlockCommand("insert-after", "Add blocks after a block", "-b BLOCK --content 'One more line.'", "block-id")
	cmd, _ := c.withContent(func(page *blocks.Page, tree []*mdx.Block) error { return page.InsertAfter("", c.block, tree) })
	return cmd
}

func (a *app) blockSectionCommand() *cobra.Command {
	c := a.newBlockCommand("replace-section", "Replace what follows a heading, up to the next of its level or above", "--heading Setup --file setup.md", "heading").mayLose()
	heading := c.Flags().String("heading", "", "the heading's whole `TEXT`, or its block id")
	cmd, _ := c.withContent(func(page *blocks.Page, tree []*mdx.Block) error { return page.ReplaceSection(c.block, *heading, tree) })
	return cmd
}

func (a *app) blockUpdateCommand() *cobra.Command {
	c := a.newBlockCommand("update", "Set a block's text, or replace it and its descendants", "-b BLOCK --text 'New words'", "block-id").mayLose()
	text := c.Flags().String("text", "", "plain `TEXT` for the block, which keeps its type and children")
	c.Long = c.Short + ".\n\nWith -d JSON or --command, this is 'lx block update-page', the service's tool for a whole page."
	given := contentFlags(c.Command, "content-type")
	return c.editing(func(page *blocks.Page) error {
		switch plain := c.Flags().Changed("text"); {
		case plain == (given.given() > 0):
			return usageError("give one of --text, --content, --file and --descendant")
		case plain:
			return page.SetText(c.block, *text)
		}
		return given.into(func(tree []*mdx.Block) error { return page.Replace(c.block, tree) })
	})
}

func (a *app) blockMoveCommand() *cobra.Command {
	c := a.newBlockCommand("move", "Move blocks within their page", "--block-ids A,B --after-block-id C")
	ids := c.Flags().StringSlice("block-ids", nil, "the `BLOCKS` to move, in their new order")
	parent := c.Flags().String("parent-block-id", "", "their new parent `BLOCK`; by default that of --after-block-id, or the page")
	after := c.Flags().String("after-block-id", "", "put them after this `BLOCK`, and not first")
	return c.editing(func(page *blocks.Page) error {
		if c.block != "" {
			*ids = append(*ids, c.block)
		} else if len(*ids) == 0 {
			return usageError("--block-ids is required")
		}
		return page.Move(*ids, *parent, *after)
	})
}

func (a *app) blockDeleteCommand() *cobra.Command {
	c := a.newBlockCommand("delete", "Delete a block with all that it holds", "-b BLOCK", "block-id").mayLose()
	return c.editing(func(page *blocks.Page) error {
		// A block that holds no others is all that goes, and the user has named it.
		if _, named, err := page.Subtree(c.block); err == nil && len(named) == 1 && len(named[0].Children) == 0 {
			c.acceptLoss = true
		}
		return page.Delete(c.block)
	})
}
