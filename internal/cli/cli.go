// Package cli is the command line of lx.
package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"lx/shell"
	"lx/vfs"
)

// Main runs lx and returns its exit status.
func Main(args []string) (status int) {
	root := &cobra.Command{Use: "lx", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(shCommand(&status))
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "lx:", err)
		return 2
	}
	return status
}

func shCommand(status *int) *cobra.Command {
	var path, text string
	cmd := &cobra.Command{
		Use:   "sh --path DIR -c SCRIPT [NAME [ARG]...]",
		Short: "Run a bash script over the knowledge base",
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := vfs.OpenHost(path)
			if err != nil {
				return err
			}
			defer folder.Close()
			quota := vfs.NewQuota(shell.DefaultLimits().MaxMemory)
			sh, err := shell.New(shell.Mount("/kb", vfs.NewOverlay(folder, quota)), shell.ShareQuota(quota))
			if err != nil {
				return err
			}
			script := shell.Script{Text: text, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
			if len(args) > 0 {
				script.Name, script.Args = args[0], args[1:]
			}
			*status = sh.Run(cmd.Context(), script)
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&path, "path", "p", ".", "folder to mount at /kb")
	cmd.Flags().StringVarP(&text, "command", "c", "", "script to run")
	return cmd
}
