package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/kb/lexiang/catalog"
)

// toolCommand calls one tool, with a flag for each of its arguments.
func (a *app) toolCommand(namespace string, command catalog.Command) *cobra.Command {
	call, arguments := &toolCall{tool: command.Tool.Name}, catalog.Arguments(command.Tool)
	var raw string
	cmd := &cobra.Command{
		Use:     command.Names[0],
		Aliases: command.Names[1:],
		Short:   cmp.Or(firstSentence(command.Tool.Description), "Call "+call.tool),
		Long:    output.Text(strings.TrimSpace(command.Tool.Description)),
		Example: fmt.Sprintf("  lx %s %s", namespace, command.Names[0]),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if call.args = catalog.Values(arguments); cmd.Flags().Changed("data-raw") {
				if len(call.args) > 0 {
					note("--data-raw replaces the arguments given as flags")
				}
				if call.args, err = jsonArgs("--data-raw", raw); err != nil {
					return err
				}
			}
			return a.withService(cmd.Context(), call.run)
		},
	}
	call.outputFlags(cmd)
	cmd.Flags().StringVarP(&raw, "data-raw", "d", "", "all the arguments, as a `JSON` object; - reads standard input")
	if slices.ContainsFunc(arguments, func(a *catalog.Argument) bool { return a.Name == "page_token" }) {
		cmd.Flags().BoolVar(&call.allPages, "all-pages", false, "follow the list to its end")
	}
	for _, argument := range arguments {
		argumentFlag(cmd, call.tool, argument)
	}
	cmd.Example += " -o yaml"
	return cmd
}

// argumentFlag declares foo_bar as --foo-bar, or as --arg-foo-bar if lx has a flag of that name.
func argumentFlag(cmd *cobra.Command, tool string, argument *catalog.Argument) {
	name := strings.ReplaceAll(argument.Name, "_", "-")
	for cmd.Flags().Lookup(name) != nil || name == "help" || name == "token" || name == "company" || name == "url" && !ownsURL(tool) {
		name = "arg-" + name
	}
	usage := strings.TrimSpace(argument.Description)
	if choices := argument.Choices(); choices != nil {
		usage += " (" + strings.Join(choices, ", ") + ")"
	}
	if argument.Repeats() {
		usage += " (repeat for each item)"
	}
	if argument.Required {
		usage += " (required)"
	}
	if argument.Required || strings.HasSuffix(name, "-id") && !strings.Contains(cmd.Example, "--") {
		cmd.Example += " --" + name + " " + strings.ToUpper(argument.Name)
	}
	// In a usage, back quotes would name the value.
	flag := cmd.Flags().VarPF(argument, name, "", strings.ReplaceAll(output.Line(usage), "`", "'"))
	if argument.Type() == "bool" {
		flag.NoOptDefVal = "true"
	}
}
