package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/internal/app/source"
	"lx/kb/lexiang/blocks"
	"lx/kb/lexiang/target"
	"lx/mdx"
	"lx/mdx/blockapi"
)

func (a *app) blockCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "block",
		Short: "Read and change a page's blocks by id",
		Long: `Read and change a page's blocks by id. A change goes to the server at once, with no draft.

Every command but convert needs the page, as -e with its entry id or web address.`,
		Example: "  lx block ls -r -e PAGE\n  lx block append -e PAGE --content '## Next steps'",
	},
		a.blockListCommand("ls", "List a block's children with their ids", printBlockTable),
		a.blockListCommand("tree", "Draw a block's children as a tree", printBlockTree),
		a.blockGetCommand(), a.blockExportCommand(), a.blockFindCommand(), blockConvertCommand(),
		a.blockCreateCommand(), a.blockAppendCommand(), a.blockInsertCommand(), a.blockImportCommand(),
		a.blockUpdateCommand(), a.blockSectionCommand(), a.blockMoveCommand(), a.blockDeleteCommand(),
		a.tableGetCommand(), a.tableSetCommand(), a.tableAddRowCommand(), a.tableDeleteRowCommand(),
	)
}

// blockCommand is one command of 'lx block', with the page and block that its flags name.
type blockCommand struct {
	*cobra.Command
	app          *app
	entry, block string
	// perCall is the most new blocks to send in a call, or 0 for as many as the service takes.
	perCall int
	// acceptLoss lets an edit delete what no client can make again.
	acceptLoss bool
}

func (a *app) newBlockCommand(name, short, example string, required ...string) *blockCommand {
	c := &blockCommand{app: a, Command: &cobra.Command{
		Use: name, Short: short, Example: strings.TrimRight("  lx block "+name+" -e PAGE "+example, " "), Args: cobra.NoArgs,
	}}
	c.Flags().StringVarP(&c.entry, "entry-id", "e", "", "the `PAGE`, by entry id or web address; the service always needs it")
	c.Flags().StringVarP(&c.block, "block-id", "b", "", "the `BLOCK`; where it can be left out, the whole page")
	c.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range append([]string{"entry-id"}, required...) {
			if flag := c.Flag(name); !flag.Changed || strings.HasSuffix(name, "-id") && flag.Value.String() == "" {
				return usageError("--" + name + " is required")
			}
		}
		return nil
	}
	return c
}

func (c *blockCommand) withPage(use func(context.Context, *source.Source, *blocks.Page) error) *cobra.Command {
	c.RunE = func(cmd *cobra.Command, _ []string) error {
		return c.app.withService(cmd.Context(), func(ctx context.Context, service *source.Source) error {
			page, err := blocks.Read(ctx, service.Lexiang, c.entry)
			if err != nil {
				return err
			}
			return use(ctx, service, page)
		})
	}
	return c.Command
}

func (c *blockCommand) reading(show func(*blocks.Page) error) *cobra.Command {
	return c.withPage(func(_ context.Context, _ *source.Source, page *blocks.Page) error { return show(page) })
}

// mayLose gives the flag that a command needs if its edit can delete blocks or text.
func (c *blockCommand) mayLose() *blockCommand {
	c.Flags().BoolVar(&c.acceptLoss, "accept-loss", false, "go on even if this deletes what lx cannot make again, such as a video or an embedded sheet")
	return c
}

// editing sends what edit changes, and prints the ids of the new blocks.
func (c *blockCommand) editing(edit func(*blocks.Page) error) *cobra.Command {
	return c.withPage(func(ctx context.Context, service *source.Source, page *blocks.Page) error {
		if err := edit(page); err != nil {
			return err
		}
		if err := target.CheckBlockLoss(page.Versions()); err != nil && !c.acceptLoss {
			return err
		}
		after, err := sendBlocks(ctx, service, page, c.perCall)
		if err != nil {
			return err
		}
		return output.PrintValue(os.Stdout, struct {
			Entry   string   `json:"entry_id"`
			Created []string `json:"created"`
		}{page.EntryID, page.Created(after)})
	})
}

// sendBlocks sends the edits of a page, and returns its blocks once they show them.
func sendBlocks(ctx context.Context, service *source.Source, page *blocks.Page, perCall int) ([]*mdx.Block, error) {
	live, wanted := page.Versions()
	wanted, err := blockapi.Fit(live, wanted)
	if err != nil {
		return nil, err
	}
	return target.New(service.Lexiang, service.KB).EditBlocks(ctx, page.EntryID, live, wanted, perCall)
}

// content is blocks that the command line gives, in one of three flags.
type content struct {
	cmd                    *cobra.Command
	text, file, descendant string
	syntax                 blocks.Syntax
	first                  []string
}

func contentFlags(cmd *cobra.Command, syntaxFlag string) *content {
	c := &content{cmd: cmd}
	cmd.Flags().StringVar(&c.text, "content", "", "the content, as `TEXT`")
	cmd.Flags().StringVar(&c.file, "file", "", "read the content from `PATH`; - is standard input")
	cmd.Flags().StringVar(&c.descendant, "descendant", "", "the content, as the service's `JSON` list of blocks")
	choiceFlag(cmd, &c.syntax, syntaxFlag, "", "what the content is written in", blocks.Auto, blocks.MDX, blocks.Blocks)
	return c
}

// given counts the flags that hold content.
func (c *content) given() (count int) {
	for _, name := range []string{"content", "file", "descendant"} {
		if c.cmd.Flags().Changed(name) {
			count++
		}
	}
	return count
}

func (c *content) read() (parsed []*mdx.Block, err error) {
	text, name := []byte(c.text), "--content"
	switch {
	case c.given() != 1:
		return nil, usageError("give one of --content, --file and --descendant")
	case c.cmd.Flags().Changed("descendant"):
		text, name, c.syntax = []byte(c.descendant), "--descendant", blocks.Blocks
	case c.cmd.Flags().Changed("file"):
		if text, err = readText(c.file); err != nil {
			return nil, err
		}
		name = c.file
	}
	if parsed, err = blocks.Parse(text, c.syntax, c.first); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if c.syntax.IsMDX(text) {
		for _, difference := range mdx.Differences(nil, text) {
			note("%s: %s", name, difference)
		}
	}
	return parsed, nil
}

// into refuses empty content, which is more often an unset variable than a wish to delete.
func (c *content) into(use func([]*mdx.Block) error) error {
	parsed, err := c.read()
	if err != nil {
		return err
	} else if len(parsed) == 0 {
		return usageError("the content is empty; to remove a block, use 'lx block delete'")
	}
	return use(parsed)
}
