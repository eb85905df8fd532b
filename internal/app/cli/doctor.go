package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lx/commands/command"
	"lx/internal/app/doctor"
	"lx/internal/app/output"
	"lx/internal/app/source"
	"lx/kb/lexiang"
)

func (a *app) doctorCommand() *cobra.Command {
	var space string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, token, endpoint and store, and say what to mend",
		Long: `Check the config, token, endpoint and store, and say what to mend.

With --write-test, check the server instead: make a scratch page in SPACE, try each
kind of read and write that lx relies on, and delete the page. "diff" marks where the
server differs in a way that lx copes with, and "FAIL" where it does not. The report
holds no token and no text of your pages, so it can be sent with a bug report.`,
		Example: "  lx doctor\n  lx doctor --write-test Sandbox",
		Args:    cobra.NoArgs,
		RunE: interruptibly(func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("write-test") {
				findings := findingPrinter{subjectWidth: 8}
				for finding := range doctor.Examine(cmd.Context(), a.Source) {
					findings.print(finding)
				}
				return findings.status
			}
			if space == "" {
				return usageError("--write-test needs a space, by id, web address or name")
			}
			return a.withService(cmd.Context(), func(ctx context.Context, service *source.Source) error {
				return writeTest(ctx, service, space)
			})
		}),
	}
	cmd.Flags().StringVar(&space, "write-test", "", "try every kind of write on a scratch page in `SPACE`, and report how the server differs")
	return cmd
}

func writeTest(ctx context.Context, service *source.Source, space string) error {
	findings := findingPrinter{subjectWidth: 13}
	fmt.Printf("lx %s, write test\n", version())
	test := doctor.WriteTest{Backend: service.Lexiang, Report: findings.print, Now: time.Now, Sleep: lexiang.Sleep}
	if err := test.Run(ctx, space); err != nil {
		return err
	}
	return findings.status
}

// findingPrinter prints findings in columns, and keeps the exit status that they call for.
type findingPrinter struct {
	subjectWidth int
	status       error
}

func (p *findingPrinter) print(finding doctor.Finding) {
	line := fmt.Sprintf("%-4s  %-*s  %s", finding.Verdict, p.subjectWidth, finding.Subject, output.Line(finding.Text))
	fmt.Println(strings.TrimRight(line, " "))
	if finding.Verdict == doctor.Broken {
		p.status = command.Exit(statusFailure)
	}
}
