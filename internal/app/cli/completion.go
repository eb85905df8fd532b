package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lx/internal/app/skills"
	"lx/internal/app/source"
	"lx/internal/edit/git"
	"lx/kb/lexiang/account"
	"lx/kb/lexiang/catalog"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that makes your shell complete lx's commands and flags",
		Example: `  source <(lx completion bash)
  lx completion zsh > "${fpath[1]}/_lx"
  lx completion fish > ~/.config/fish/completions/lx.fish
  lx completion powershell | Out-String | Invoke-Expression`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return root.GenZshCompletion(os.Stdout)
			case "fish":
				return root.GenFishCompletion(os.Stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(os.Stdout)
			}
			return usageError("there is no completion for " + args[0] + "; use bash, zsh, fish or powershell")
		},
	}
}

// offerCompletions adds what cobra cannot know to cmd and those below it. None of it waits for a server.
func (a *app) offerCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		values := map[string]func() []string{"space": a.cachedSpaces, "source": savedNames, "agent": skills.AgentNames}[flag.Name]
		if value, ok := flag.Value.(interface{ Choices() []string }); ok && value.Choices() != nil {
			values = value.Choices
		}
		if values != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, offer(values)) // It fails only for a flag that has its completion already.
		}
	})
	for _, below := range cmd.Commands() {
		a.offerCompletions(below)
	}
}

// offer completes a word from a list, which is made only then.
func offer(values func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(values()), func(value string) bool { return !strings.HasPrefix(value, typed) }), cobra.ShellCompDirectiveNoFileComp
	}
}

// offerFirst is offer for a command's first operand. The others are files.
func offerFirst(values func() []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return offer(values)(cmd, args, typed)
	}
}

func (a *app) cachedSpaces() (names []string) {
	options := a.Source
	options.Offline, options.Spaces, options.Paths, options.MCP = true, nil, nil, ""
	s, err := source.Open(context.Background(), options)
	if err != nil || s.KB == nil {
		return nil
	}
	defer s.Close()
	spaces, _ := s.KB.ReadDir("/") // With none cached there is nothing to offer.
	for _, space := range spaces {
		names = append(names, space.Name())
	}
	return names
}

func (a *app) cachedTools() []string {
	if user, err := account.Resolve(a.Source.Account); err == nil {
		if tools := catalog.Cached(user); tools != nil {
			return slices.Sorted(maps.Keys(tools.Tools))
		}
	}
	return nil
}

// completeGit offers the verbs, and then a verb's own flags.
func completeGit(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var words []string
	for _, verb := range git.Command(git.Options{}).Subcommands() {
		name := strings.TrimPrefix(verb.Name, "git ")
		if !slices.Contains(args, name) {
			words = append(words, cobra.CompletionWithDesc(name, verb.Summary))
			continue
		} else if !strings.HasPrefix(typed, "-") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		words = nil
		for _, flag := range verb.Flags().Flags() {
			words = slices.AppendSeq(words, flag.Names())
		}
		break
	}
	return offer(func() []string { return words })(cmd, args, typed)
}
