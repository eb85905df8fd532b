package commands

import (
	"context"

	"lx/commands/command"
	"lx/commands/internal/pages"
	"lx/vfs"
)

// These let git, which knows what has changed, keep the links between pages.
type (
	// Move is a file's or a directory's change of place.
	Move = pages.Move
	// Change is a change that is not pushed.
	Change = pages.Change
	// Past is what is known to have moved.
	Past = pages.Past
	// Relink rewrites the links that some moves concern.
	Relink = pages.Relink
	// Effort bounds the remote calls of a look for links.
	Effort = pages.Effort
	// Breakage is the links that some changes break.
	Breakage = pages.Breakage
)

// BrokenLinks counts the links that some changes break.
func BrokenLinks(c *command.Call, changes []Change, effort Effort) Breakage {
	return pages.Broken(c, changes, effort)
}

// Links returns the command links, with a way for --fix to learn of the moves.
func Links(past func(context.Context, *command.Call) (Past, error)) *command.Command {
	return pages.Links(past)
}

// Follower says where links lead, as the command links does.
type Follower = pages.Follower

// NewFollower returns one for the files as they are now. It remembers what it has looked up.
func NewFollower(view *vfs.View) *Follower { return pages.NewFollower(view) }
