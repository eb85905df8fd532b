package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Two names each mean two things: 'block update' is our command and the Rust tool's
// name for the tool block_update_page, and 'block update-block' is the tool
// block_update_block and the Rust tool's name for our command. Their flags tell which is meant.

// resolveBlockUpdate returns args with such a name replaced by the one that has only that meaning.
func resolveBlockUpdate(root *cobra.Command, args []string) []string {
	words := commandWords(args)
	if len(words) < 2 || words[0] != "block" || words[1] != "update" && words[1] != "update-block" {
		return args
	}
	at := slices.Index(args, words[1])
	given := flagNames(child(child(root, "block"), "update"), args[at+1:])
	hasAny := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(given, name) })
	}
	args = slices.Clone(args)
	switch {
	case hasAny("--text", "--content", "--file", "--descendant"):
		args[at] = "update"
	case words[1] == "update" && hasAny("-d", "--data-raw", "--command"):
		args[at] = "update-page"
	}
	return args
}

// flagNames lists the flags among args, and passes over the values of those that cmd has.
func flagNames(cmd *cobra.Command, args []string) (names []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		long, isLong := strings.CutPrefix(name, "--")
		switch {
		case isLong:
			names = append(names, name)
			if flag := cmd.Flags().Lookup(long); !hasValue && flag != nil && flag.NoOptDefVal == "" {
				i++
			}
		case len(name) > 1 && name[0] == '-':
			names = append(names, name[:2])
		}
	}
	return names
}
