package ask

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/internal/app/source"
	"lx/internal/edit/git"
	"lx/vfs/draft"
)

// gitGuard is the model's git. A script's may discard another author's draft by naming it, and this one may not.
type gitGuard struct{ sources source.Set }

func (g *gitGuard) command() *command.Command {
	guarded := *git.Command(git.Options{})
	guarded.Parsing, guarded.New = command.Verbatim, func() command.Program { return command.Func(g.run) }
	return &guarded
}

func (g *gitGuard) run(ctx context.Context, c *command.Call) error {
	if len(c.Args) > 0 && !slices.Contains([]string{"status", "diff", "log", "show", "reflog", "add", "commit", "mv", "push"}, c.Args[0]) {
		if err := g.check(ctx, c); err != nil {
			return err
		}
	}
	inner := git.Command(git.Options{Roots: git.RootsOf(g.sources), Write: g.sources.Write()})
	return command.Exit(inner.Invoke(ctx, c.Process, append([]string{c.Name}, c.Args...)))
}

// check goes by the last part of each operand, so that no way to spell a path gets past it.
func (g *gitGuard) check(ctx context.Context, c *command.Call) error {
	drafts, err := draftsOf(ctx, g.sources)
	if err != nil {
		return err
	}
	author := draft.AuthorOf(ctx)
	for _, arg := range c.Args[1:] {
		if d, known := drafts[c.FS.Abs(arg)]; known && d.Authors.Only(author) && !strings.HasPrefix(c.Args[0], "-C") {
			continue
		}
		for name, d := range drafts {
			if !d.Authors.Only(author) && path.Base(arg) == path.Base(name) {
				return fmt.Errorf("%s has a change that is not yours, which only a person may discard; to take back your own part, edit it", name)
			}
		}
	}
	return nil
}
