// Package cli is the command line of lx. It is a thin layer: each file reads
// one command's flags, and calls the package that does the work.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"lx/commands/command"
	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/kb"
	"lx/shell"
)

const (
	statusFailure = 1
	statusUsage   = 2
)

// app is what the flags say, for whichever command runs.
type app struct{ session.Options }

// Main runs lx and returns its exit status.
func Main(args []string) int {
	// A closed pipe is then a failed write, and drafts and the cache are still put in order.
	signal.Ignore(syscall.SIGPIPE)
	enableEscapes()
	a := &app{session.Options{
		Source: source.Options{Write: source.WriteDraft, MaxAge: kb.DefaultMaxAge, CacheLimit: kb.DefaultCacheLimit, DraftLimit: source.DefaultDraftLimit},
		Limits: shell.DefaultLimits(),
	}}
	root := a.bareRoot()
	if len(args) == 0 || args[0] != "sh" { // Agents call sh again and again, so it pays for no other command.
		a.addOthers(root)
	}
	cmd, err := a.execute(root, args)
	if exit, ok := errors.AsType[command.Exit](err); ok {
		return int(exit)
	}
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return session.StatusInterrupted
	case misused:
		fmt.Fprintf(os.Stderr, "lx: %v\nTry '%s --help' for more information.\n", err, cmd.CommandPath())
		return statusUsage
	}
	fmt.Fprintln(os.Stderr, "lx:", err)
	return statusFailure
}

// execute runs the command that args name. A failure before it starts is a usageError.
func (a *app) execute(root *cobra.Command, args []string) (*cobra.Command, error) {
	args, err := a.addToolCommands(root, resolveBlockUpdate(root, args))
	if err != nil {
		return root, err
	}
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.offerCompletions(root)
		root.SetErr(io.Discard) // PowerShell would show cobra's remark on each Tab.
	} else if len(args) > 1 && args[0] == "help" && args[1] != "help" && !strings.HasPrefix(args[1], "-") && child(root, args[1]) == nil {
		return root, unknownCommand(root, args[1])
	}
	ctx, err := authorContext()
	if err != nil {
		return root, err
	}
	root.SetArgs(args)
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = startError(cmd, err)
	}
	return cmd, err
}

// usageError is a bad command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// bareRoot has only the command sh.
func (a *app) bareRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "lx",
		Short:         "A sealed bash over a knowledge base, for agents and people",
		Example:       "  lx sh --demo -c 'grep -rn 超时 /kb | head'",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("lx {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	a.accountFlags(root.PersistentFlags())
	root.AddCommand(a.shCommand())
	return root
}

func (a *app) addOthers(root *cobra.Command) {
	root.AddCommand(
		a.askCommand(),
		a.mcpCommand(),
		a.gitCommand(), a.worktreeCommand(),
		a.sourceCommand(),
		a.userCommand(),
		a.importFolderCommand(),
		a.syncCommand(),
		a.cacheCommand(),
		a.mountCommand(), a.startCommand(), stopCommand(), statusCommand(),
		a.emulateCommand(),
		skillCommand(), a.pluginCommand(),
		versionCommand(),
		a.loginCommand(),
		a.logoutCommand(),
		a.whoamiCommand(),
		a.toolsCommand(),
		a.doctorCommand(),
		a.blockCommand(), a.entryCommand(), a.fileCommand(),
		a.serveCommand(),
		completionCommand(),
		leftOut("handle-url", "it served 'login --client', so use 'lx login'"),
		leftOut("update", "install a newer lx the way that you installed this one"),
	)
}
