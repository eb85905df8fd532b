package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// leftOut stands for a command of the Rust lx that this one does not have.
func leftOut(name, instead string) *cobra.Command {
	return &cobra.Command{
		Use:                name,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(*cobra.Command, []string) error { return fmt.Errorf("%s is left out; %s", name, instead) },
	}
}
