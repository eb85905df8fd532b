package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lx/kb/lexiang/account"
	"lx/kb/lexiang/catalog"
)

// isShared is true of the built-in commands that take in the service's tools beside their own subcommands.
func isShared(name string) bool { return name == "block" || name == "entry" || name == "file" }

// resyncAfter keeps a run of typos from fetching the schemas each time.
const resyncAfter = time.Minute

// addToolCommands gives root a command for each of the service's tools, if args
// may want one, and returns the args to run. For a built-in command it reads nothing.
func (a *app) addToolCommands(root *cobra.Command, args []string) ([]string, error) {
	words := commandWords(args)
	browsing := len(words) > 0 && (words[0] == "help" || strings.HasPrefix(words[0], cobra.ShellCompRequestCmd))
	if browsing {
		words = words[1:]
	}
	if isBuiltIn(root, words) {
		return args, nil
	}
	rest, err := a.peekAccount(args)
	if err != nil {
		return nil, err
	}
	user, err := account.Resolve(a.Source.Account)
	if len(words) == 0 || browsing || len(words) == 1 && isShared(words[0]) {
		// Help and completion show what is cached. Only the help of a namespace that is mostly tools waits for the server.
		tools := catalog.Cached(user)
		if err == nil && !browsing && len(words) == 1 && words[0] != "block" {
			tools, _ = catalog.Load(context.Background(), user) // With no login, the built-in commands are all there is to show.
		}
		if err == nil && tools != nil {
			a.attach(root, tools, words)
		}
		return args, nil
	}
	if err == nil {
		err = a.attachFor(root, user, words)
	}
	return rest, err
}

func child(parent *cobra.Command, name string) *cobra.Command {
	for _, cmd := range parent.Commands() {
		if cmd.Name() == name || cmd.HasAlias(name) {
			return cmd
		}
	}
	return nil
}

func isBuiltIn(root *cobra.Command, words []string) bool {
	if len(words) == 0 || child(root, words[0]) == nil {
		return false
	}
	return !isShared(words[0]) || len(words) > 1 && child(child(root, words[0]), words[1]) != nil
}

// builtIn tells which names a tool cannot have.
func builtIn(root *cobra.Command) func(namespace, name string) bool {
	return func(namespace, name string) bool {
		return namespace == "help" || isBuiltIn(root, []string{namespace, name})
	}
}

// attachFor attaches tools among which words name a command, if the server has such.
func (a *app) attachFor(root *cobra.Command, user account.Account, words []string) error {
	ctx, stop := interruptible(context.Background())
	defer stop()
	tools, err := catalog.Load(ctx, user)
	if err == nil && !offers(tools.Namespaces(builtIn(root)), words) && time.Since(tools.Version) > resyncAfter {
		fresh, _ := catalog.Sync(ctx, user) // The word is more likely a typo, and that is the error to show.
		tools = cmp.Or(fresh, tools)
	}
	parent, word := root, words[0]
	if shared := child(root, word); shared != nil {
		parent, word = shared, words[1]
	}
	if err != nil && elsewhere(parent, word) != "" && word != "search" {
		return unknownCommand(parent, word)
	} else if errors.Is(err, account.ErrNoLogin) {
		return fmt.Errorf("%w\nThe service's own tools are commands too, after 'lx login'.", unknownCommand(parent, word))
	} else if err != nil {
		return fmt.Errorf("%q is not built in, and the service's tools cannot be listed: %w", word, err)
	}
	if a.attach(root, tools, words); child(parent, word) != nil {
		return nil
	} else if found := commandsNamed(tools.Namespaces(func(string, string) bool { return false }), word); len(found) > 1 && parent == root {
		return usageError(fmt.Sprintf("%q is in several namespaces; put one first, as in 'lx %s %s'", word, found[0].Name, word))
	}
	return unknownCommand(parent, word)
}

func offers(spaces []catalog.Namespace, words []string) bool {
	if i := slices.IndexFunc(spaces, func(s catalog.Namespace) bool { return s.Name == words[0] }); i >= 0 {
		return len(words) == 1 || len(commandsNamed(spaces[i:i+1], words[1])) > 0
	}
	return len(commandsNamed(spaces, words[0])) > 0
}

// commandsNamed gives the namespaces that have a command of this name, each with that command alone.
func commandsNamed(spaces []catalog.Namespace, name string) (found []catalog.Namespace) {
	for _, space := range spaces {
		if i := slices.IndexFunc(space.Commands, func(c catalog.Command) bool { return slices.Contains(c.Names, name) }); i >= 0 {
			space.Commands = space.Commands[i : i+1]
			found = append(found, space)
		}
	}
	return found
}

func (a *app) attach(root *cobra.Command, tools *catalog.Catalog, words []string) {
	spaces := tools.Namespaces(builtIn(root))
	for _, space := range spaces {
		parent := child(root, space.Name)
		if parent == nil {
			parent = group(&cobra.Command{
				Use:     space.Name,
				Short:   "The service's tools: " + cmp.Or(firstSentence(space.Description), space.Name),
				Example: fmt.Sprintf("  lx %s %s --help", space.Name, space.Commands[0].Names[0]),
			})
			root.AddCommand(parent)
		}
		for _, command := range space.Commands {
			parent.AddCommand(a.toolCommand(space.Name, command))
		}
	}
	if len(words) == 0 || child(root, words[0]) != nil {
		return
	}
	if found := commandsNamed(spaces, words[0]); len(found) == 1 {
		bare := a.toolCommand(found[0].Name, found[0].Commands[0])
		bare.PreRun = func(*cobra.Command, []string) { note("this is 'lx %s %s'", found[0].Name, bare.Name()) }
		root.AddCommand(bare)
	}
}
