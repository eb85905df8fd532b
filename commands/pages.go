package commands

import (
	"slices"

	"lx/commands/command"
	"lx/commands/internal/pages"
)

// Pages returns those of All that understand pages, which no other shell has.
func Pages() []*command.Command { return slices.Clone(pages.Commands) }
