package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lx/commands"
	"lx/commands/command"
	"lx/internal/base/nearest"
	"lx/internal/edit/git"
)

// unknownCommand says what may have been meant by a word that is none of parent's commands.
func unknownCommand(parent *cobra.Command, word string) error {
	var names []string
	for _, cmd := range parent.Commands() {
		names = append(names, cmd.Name())
	}
	message := fmt.Sprintf("unknown command %q for %q", word, parent.CommandPath())
	if advice := elsewhere(parent, word); advice != "" {
		message += "; " + advice
	} else if meant, ok := nearest.Name(word, names); ok {
		message += fmt.Sprintf("; did you mean %q?", meant)
	}
	return usageError(message)
}

// elsewhere says how to run a command of the shell, or a verb of git, that was typed as one of lx's own.
func elsewhere(parent *cobra.Command, word string) string {
	inShell := func(name string) bool {
		return slices.ContainsFunc(commands.All(), func(c *command.Command) bool { return c.Name == name })
	}
	switch {
	case parent.HasParent() && parent.Name() == "search":
		return `to search the pages, run: lx sh -c 'search WORDS'`
	case parent.Name() == "file" && strings.ContainsAny(word, "./"):
		return `to tell a file's type, run: lx sh -c 'file NAME'`
	case parent.HasParent():
		return ""
	case word == "clone" || git.Verb(word, nil) != nil && (word == "diff" || !inShell(word)):
		return fmt.Sprintf("did you mean 'lx git %s'?", word)
	case inShell(word):
		return fmt.Sprintf("it runs in the shell: lx sh -c '%s ...'", word)
	}
	return ""
}

// flagError points out a flag of lx sh that was given with no command before it.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && !cmd.HasParent() {
		name, flags := unknown.GetSpecifiedName(), child(cmd, "sh").Flags()
		if len(name) == 1 && flags.ShorthandLookup(name) != nil {
			return usageError(fmt.Sprintf("-%s goes after the command, as in 'lx sh -%[1]s'", name))
		} else if flags.Lookup(name) != nil {
			return usageError(fmt.Sprintf("--%s goes after the command, as in 'lx sh --%[1]s'", name))
		}
	}
	return usageError(err.Error())
}

// startError words a failure that came before cmd could start. cobra only counts the operands.
func startError(cmd *cobra.Command, err error) error {
	operands := cmd.Flags().Args()
	if _, worded := errors.AsType[usageError](err); worded || cmd.ValidateArgs(operands) == nil {
		return usageError(err.Error())
	} else if cmd.HasSubCommands() {
		return unknownCommand(cmd, operands[0])
	}
	problem := "missing operand"
	for count := range operands {
		if cmd.ValidateArgs(operands[:count]) == nil {
			problem = fmt.Sprintf("extra operand %q", operands[count])
		}
	}
	return usageError(problem + "; the usage is: " + strings.TrimSuffix(cmd.UseLine(), " [flags]"))
}

// group makes a parent command fail on a word that is none of its commands, where cobra would print help and succeed.
func group(cmd *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(commands...)
	cmd.FParseErrWhitelist.UnknownFlags = true // The flags belong to the mistyped command.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return unknownCommand(cmd, args[0])
	}
	return cmd
}

// leftOut stands for a command of the Rust lx that this one does not have.
func leftOut(name, instead string) *cobra.Command {
	return &cobra.Command{
		Use:                name,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(*cobra.Command, []string) error { return fmt.Errorf("%s is left out; %s", name, instead) },
	}
}
