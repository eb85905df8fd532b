package cli

import (
	"os"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/kb/lexiang/blocks"
)

func (c *blockCommand) onTable(use func(blocks.Table) error) func(*blocks.Page) error {
	return func(page *blocks.Page) error {
		table, err := page.Table(c.block)
		if err != nil {
			return err
		}
		return use(table)
	}
}

func (a *app) tableGetCommand() *cobra.Command {
	c := a.newBlockCommand("table-get", "Print a table", "-b TABLE -f csv", "block-id")
	var format output.Format
	choiceFlag(c.Command, &format, "format", "f", "how to print it", output.Columns, output.CSV, output.Markdown, output.JSON)
	return c.reading(c.onTable(func(table blocks.Table) error {
		header, rows := table.Text()
		if format != output.JSON {
			return output.Table{Header: header, Rows: rows}.Print(os.Stdout, format)
		}
		return output.PrintValue(os.Stdout, struct {
			ID      string     `json:"block_id"`
			Headers []string   `json:"headers"`
			Rows    [][]string `json:"rows"`
		}{c.block, header, rows})
	}))
}

func (a *app) tableSetCommand() *cobra.Command {
	c := a.newBlockCommand("table-set", "Set the text of a table's cell", "-b TABLE --row 0 --col 1 --text Mei", "block-id", "row", "col", "text").mayLose()
	row := c.Flags().Int("row", 0, "the row, from 0 below the header; -1 is the header")
	column := c.Flags().Int("col", 0, "the column, from 0")
	text := c.Flags().String("text", "", "the cell's plain `TEXT`")
	return c.editing(c.onTable(func(table blocks.Table) error { return table.Set(*row, *column, *text) }))
}

func (a *app) tableAddRowCommand() *cobra.Command {
	c := a.newBlockCommand("table-add-row", "Add a last row; the table gets a new id", "-b TABLE --values Backups,Mei", "block-id", "values")
	values := c.Flags().StringSlice("values", nil, "the cells' `TEXTS`, as a line of CSV")
	return c.editing(c.onTable(func(table blocks.Table) error { return table.AddRow(*values) }))
}

func (a *app) tableDeleteRowCommand() *cobra.Command {
	c := a.newBlockCommand("table-del-row", "Delete a row; the table gets a new id", "-b TABLE --row 0", "block-id", "row").mayLose()
	row := c.Flags().Int("row", 0, "the row, from 0 below the header")
	return c.editing(c.onTable(func(table blocks.Table) error { return table.DeleteRow(*row) }))
}
