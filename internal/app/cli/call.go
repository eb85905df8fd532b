package cli

import (
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/internal/app/source"
	"lx/kb/lexiang"
	"lx/kb/lexiang/catalog"
)

func (a *app) whoamiCommand() *cobra.Command {
	call := &toolCall{tool: "whoami"}
	cmd := &cobra.Command{
		Use:     "whoami",
		Short:   "Show the user and the company that the token belongs to",
		Example: "  lx whoami\n  lx whoami -o table --fields display_name,company.code",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.withService(cmd.Context(), call.run) },
	}
	call.outputFlags(cmd)
	cmd.Flags().StringArrayVar(&a.Source.Saved, "source", nil, "ask as the saved source `NAME`")
	return cmd
}

func jsonArgs(flag, value string) (args lexiang.Args, err error) {
	text := []byte(value)
	if value == "-" {
		if text, err = readText(value); err != nil {
			return nil, err
		}
	}
	if args, err = catalog.ParseArgs(text); err != nil {
		return nil, usageError(flag + ": " + err.Error())
	}
	return args, nil
}

// toolCall is a call of a tool, and the way to print its data.
type toolCall struct {
	tool     string
	args     lexiang.Args
	allPages bool
	output   output.Options
}

func (c *toolCall) outputFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &c.output.Format, "format", "o", "how to print the data", output.Formats()...)
	cmd.Flags().StringSliceVar(&c.output.Fields, "fields", nil, "show only these `FIELDS`, as in id,name,owner.name")
	cmd.Flags().BoolVar(&c.output.AllFields, "all-fields", false, "in a table, also show cover, description, signature, created_by and updated_by")
}

func (c *toolCall) run(ctx context.Context, service *source.Source) (err error) {
	var reply lexiang.Envelope
	if c.allPages {
		reply.Data, err = service.Lexiang.Client().CallAll(ctx, c.tool, c.args)
	} else {
		reply, err = service.Call(ctx, c.tool, c.args)
	}
	if err != nil {
		return err
	}
	if reply.Data == nil && json.Valid([]byte(reply.Text)) {
		reply.Data = []byte("{}") // The service leaves out data that is empty.
	}
	if c.output.Format.Tabular() && lexiang.NextPage(reply.Data) != "" {
		defer note("there may be more; --all-pages fetches every page")
	}
	return printReply(c.output, reply.Data, reply.Text)
}

// printReply prints data, or else the text of a tool that does not answer in JSON.
func printReply(options output.Options, data []byte, text string) error {
	if json.Valid(data) {
		return options.Print(os.Stdout, data)
	}
	return printText(strings.TrimSuffix(text, "\n") + "\n")
}
