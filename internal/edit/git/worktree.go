package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"lx/internal/app/source"
	"lx/internal/base/state"
	"lx/internal/edit/push"
	"lx/internal/edit/worktree"
	"lx/kb"
	"lx/vfs"
)

// Clone makes a worktree of a space at dir, or else under the space's name. It returns it empty: a pull fills it.
func Clone(ctx context.Context, options source.Options, space, dir string, entries []string, images bool) (*worktree.Worktree, error) {
	options.Path, options.Spaces = "", []string{space}
	s, err := source.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Lexiang == nil {
		return nil, source.ErrNone
	}
	found, err := s.Lexiang.Space(ctx, space)
	if err != nil {
		return nil, err
	}
	for _, id := range entries {
		if _, err := s.Lexiang.Entry(ctx, id); err != nil {
			return nil, fmt.Errorf("entry %s: %w", id, err)
		}
	}
	return worktree.Create(cmp.Or(dir, worktree.Portable(found.Root().FileName())), worktree.Settings{
		Endpoint: s.Endpoint, SpaceID: found.ID, SpaceName: found.Name, Root: kb.FileID(found.RootID, kb.ChildrenDir), Entries: entries, Images: images,
	})
}

// ofWorktree returns the workspace of the worktree at dir, which is read and
// edited through files. options has the account.
func ofWorktree(ctx context.Context, dir string, files *vfs.Overlay, drafts *push.Repo, options source.Options) (*Workspace, error) {
	w, err := worktree.Open(dir)
	if err != nil {
		return nil, err
	}
	// Copies of pages that have not been edited since are good, and nothing else is.
	options.MaxAge = time.Nanosecond
	s, err := source.Open(ctx, options.OriginOf(w))
	if err != nil {
		return nil, err
	}
	target, refusal := s.Target()
	if refusal == nil && s.Endpoint != w.Endpoint {
		refusal = fmt.Errorf("this worktree was cloned from %q, not %q; choose that server with --url or LX_MCP_URL", w.Endpoint, s.Endpoint)
	}
	tree := w.Tree(ctx, files.As(vfs.Role{Direct: true}), s.KB)
	if s.Lexiang != nil && refusal == nil {
		tree.Download = s.Lexiang.Client().DownloadFile
	}
	return &Workspace{
		Repo: &push.Repo{Tree: tree, Target: target, State: state.Dir(w.PushDir())}, Remote: "the Lexiang space " + quoted(w.SpaceName, false),
		folder: &folder{tree: tree, drafts: drafts, overlay: files}, Refusal: refusal, AfterPush: afterPush(s), Close: func() error { return errors.Join(tree.Flush(), s.Close()) },
	}, nil
}

// Of returns the workspace of a source. In a worktree that is the
// folder with the shell's drafts, which a push or pull first writes to disk.
func Of(ctx context.Context, s *source.Source) (*Workspace, error) {
	drafts, err := OfDrafts(ctx, s)
	if err != nil || s.Folder == "" || !worktree.IsWorktree(s.Folder) {
		return drafts, err
	}
	w, err := ofWorktree(ctx, s.Folder, s.Overlay, drafts.Repo, s.Options)
	if errors.Is(err, worktree.ErrRust) {
		drafts.Refusal = err
		return drafts, nil
	}
	return w, err
}
