package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lx/internal/app/source"
	"lx/internal/edit/push"
	"lx/internal/edit/worktree"
	"lx/kb"
	"lx/vfs"
)

// Clone makes a worktree of a space at dir, or else under the space's name. It returns it empty: a pull fills it.
func Clone(ctx context.Context, options source.Options, space, dir string, entries []string) (*worktree.Worktree, error) {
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
		Endpoint: s.Endpoint, SpaceID: found.ID, SpaceName: found.Name, Root: kb.FileID(found.RootID, kb.ChildrenDir), Entries: entries,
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
	return &Workspace{
		Repo: &push.Repo{Tree: tree, Target: target, Dir: w.PushDir()}, Remote: "the Lexiang space " + quoted(w.SpaceName, false),
		folder: &folder{tree, drafts}, Refusal: refusal, AfterPush: afterPush(s), Close: func() error { return errors.Join(tree.Flush(), s.Close()) },
	}, nil
}

// Of returns the workspace of a source. In a worktree that is the
// folder with the shell's drafts, which a push or pull first writes to disk.
func Of(ctx context.Context, s *source.Source, options source.Options) (*Workspace, error) {
	drafts, err := OfDrafts(ctx, s)
	if err != nil || s.Folder == "" || !worktree.IsWorktree(s.Folder) {
		return drafts, err
	}
	w, err := ofWorktree(ctx, s.Folder, s.Overlay, drafts.Repo, options)
	if errors.Is(err, worktree.ErrRust) {
		drafts.Refusal = err
		return drafts, nil
	}
	return w, err
}

// folder is a worktree, and the shell's drafts over it.
type folder struct {
	tree   *worktree.Tree
	drafts *push.Repo
}

// InWorktree reports whether the verbs edit a worktree, which they do through drafts.
func (w *Workspace) InWorktree() bool { return w.folder != nil }

// Land writes every draft over a worktree into it.
func (w *Workspace) Land(ctx context.Context) error {
	_, err := w.land(ctx, anyChange)
	return err
}

// land writes the allowed drafts into the worktree, untracked ones too, and
// makes that folder alone the tree. It returns the drafts that others hold back.
func (w *Workspace) land(ctx context.Context, allowed func(push.Change) bool) (held []push.Outcome, err error) {
	unlock, err := w.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := w.folder.tree.Recover(); err != nil {
		return nil, err
	}
	drafts := w.folder.drafts
	w.Tree = w.folder.tree.OnDisk()
	// What no status shows, such as a hook under .git, must not reach the disk.
	shown := func(c push.Change) bool { return !push.IsPrivate(c.Path) && !push.IsPrivate(c.OldPath) }
	changes, err := drafts.Tree.Changes()
	changes = slices.DeleteFunc(changes, func(c push.Change) bool { return !shown(c) || !allowed(c) })
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	if err := drafts.Tree.Mark(changes, true); err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, c := range changes {
		ids[c.ID] = true
	}
	var outcomes []push.Outcome
	err = w.folder.tree.Land(changes, func() (err error) {
		// It is the push from the folder that stops before a loss.
		outcomes, err = drafts.Push(ctx, push.Request{Wanted: func(c push.Change) bool { return ids[c.ID] }, Allowed: allowed, AcceptLoss: true})
		return err
	})
	for _, o := range outcomes {
		if _, isHeld := errors.AsType[*push.Held](o.Err); isHeld || errors.Is(o.Err, push.ErrJoined) {
			held = append(held, o)
		} else if o.Err != nil {
			err = errors.Join(err, fmt.Errorf("the shell's draft of %s cannot be written to the folder: %s", quoted(o.Path[1:], false), vfs.Reason(o.Err)))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nResolve that with 'lx git --drafts pull' or 'lx git --drafts restore PATH' on the host", err)
	}
	return held, nil
}
