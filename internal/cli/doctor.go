package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"lx/commands/command"
	"lx/internal/doctor"
	"lx/internal/output"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check the config, token, endpoint and store, and say what to mend",
		Example: "  lx doctor",
		Args:    cobra.NoArgs,
		RunE: interruptibly(func(cmd *cobra.Command, _ []string) (err error) {
			for finding := range doctor.Examine(cmd.Context(), a.Source) {
				fmt.Printf("%-4s  %-8s  %s\n", finding.Verdict, finding.Subject, output.Line(finding.Text))
				if finding.Verdict == doctor.Broken {
					err = command.Exit(statusFailure)
				}
			}
			return err
		}),
	}
}
