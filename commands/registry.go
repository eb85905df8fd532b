// Package commands is the registry of lx's built-in commands.
//
// Each gives the output and exit status of its GNU namesake, or refuses loudly.
// Package command says what one is made of.
package commands

import (
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/awk"
	"lx/commands/internal/basic"
	"lx/commands/internal/calc"
	"lx/commands/internal/diff"
	"lx/commands/internal/dump"
	"lx/commands/internal/encoding"
	"lx/commands/internal/files"
	"lx/commands/internal/find"
	"lx/commands/internal/grep"
	"lx/commands/internal/inspect"
	"lx/commands/internal/jq"
	"lx/commands/internal/layout"
	"lx/commands/internal/list"
	"lx/commands/internal/pages"
	"lx/commands/internal/sed"
	"lx/commands/internal/sorting"
	"lx/commands/internal/text"
)

// All returns the built-in commands, sorted by name. The caller owns the slice.
func All() []*command.Command {
	all := slices.Concat(
		awk.Commands,
		basic.Commands,
		calc.Commands,
		diff.Commands,
		dump.Commands,
		encoding.Commands,
		files.Commands,
		find.Commands,
		grep.Commands,
		inspect.Commands,
		jq.Commands,
		layout.Commands,
		list.Commands,
		pages.Commands,
		sed.Commands,
		sorting.Commands,
		text.Commands,
	)
	slices.SortFunc(all, func(a, b *command.Command) int { return strings.Compare(a.Name, b.Name) })
	return all
}
