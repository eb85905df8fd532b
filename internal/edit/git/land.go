package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lx/internal/base/plural"
	"lx/internal/edit/push"
	"lx/internal/edit/worktree"
	"lx/kb/merge"
	"lx/vfs"
	"lx/vfs/draft"
)

// folder is a worktree, and the shell's drafts over it.
type folder struct {
	tree    *worktree.Tree
	drafts  *push.Repo
	overlay *vfs.Overlay
	// earlier has the drafts as they were before the verb ran, by id.
	earlier map[string]draft.Draft
	// covered keeps the text on disk that drafts replace.
	covered *push.Keeper
}

// begin starts a verb on the worktree's repo.
func (f *folder) begin(repo *push.Repo) {
	// This record is the older, so that HEAD@{0} is what the verb itself discards.
	f.tree.Host, f.covered = repo.Host, repo.Keeper("removed or replaced on disk")
	f.earlier = map[string]draft.Draft{}
	for _, d := range f.overlay.Drafts().All() {
		f.earlier[d.ID] = d
	}
}

// InWorktree reports whether the verbs edit a worktree, which they do through drafts.
func (w *Workspace) InWorktree() bool { return w.folder != nil }

// Land writes every draft over a worktree into it. Only those that the verb has written can make it fail.
func (w *Workspace) Land(ctx context.Context) error {
	isVerbs := func(c push.Change) bool {
		was := w.folder.earlier[c.ID]
		return was.Content != c.Content || was.Place != c.Place || was.Deleted != c.Deleted
	}
	written, err := w.folder.drafts.Tree.Changes()
	if err != nil {
		return err
	}
	written = matching(written, nil, isVerbs)
	failed, err := w.landOrMark(ctx, anyChange, push.Pull{Wanted: isVerbs})
	for _, o := range failed {
		if slices.ContainsFunc(written, func(c push.Change) bool { return c.Path == o.Path }) {
			err = errors.Join(err, fmt.Errorf("%s: %s", quoted(o.Path[1:], false), vfs.Reason(o.Err)))
		}
	}
	return err
}

// land writes the allowed drafts into the worktree, untracked ones too, and
// makes that folder alone the tree. It returns the drafts that stay drafts.
func (w *Workspace) land(ctx context.Context, allowed func(push.Change) bool) (failed []push.Outcome, err error) {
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
	if err := w.keepCovered(changes); err != nil {
		return nil, err
	}
	if err := drafts.Tree.Mark(changes, true); err != nil {
		return nil, err
	}
	listed := map[string]push.Change{}
	for _, c := range changes {
		listed[c.ID] = c
	}
	// It is the push from the folder that stops before a loss, or at markers.
	request := push.Request{Allowed: allowed, AcceptLoss: true, AcceptMarkers: true, Wanted: func(c push.Change) bool {
		was, ok := listed[c.ID] // A draft that has changed since may cover text that was not kept.
		return ok && was.Content == c.Content && was.Deleted == c.Deleted
	}}
	var outcomes []push.Outcome
	err = w.folder.tree.Land(changes, func() (err error) {
		outcomes, err = drafts.Push(ctx, request)
		return err
	})
	for _, o := range outcomes {
		if o.Err != nil {
			o.Err = whyNotLanded(o.Err)
			failed = append(failed, o)
		}
	}
	return failed, err
}

// isHeld reports whether a draft waits for another author's.
func isHeld(err error) bool {
	_, held := errors.AsType[*push.Held](err)
	return held || errors.Is(err, push.ErrJoined)
}

// whyNotLanded words a failure to write a draft, for which the source was the folder.
func whyNotLanded(err error) error {
	if isHeld(err) {
		return err
	}
	conflict, ok := errors.AsType[*merge.Conflict](err)
	switch {
	case !ok:
		return fmt.Errorf("the shell's draft cannot be written to the folder: %s", vfs.Reason(err))
	case conflict.Versions != "":
		return &merge.Conflict{Reason: "the shell's draft would undo another change to the file", Versions: conflict.Versions}
	}
	return errors.New("the shell's draft clashes with what was done on disk since, so both stay as they are; " +
		"'lx git --drafts VERB', on the host, shows, moves or discards the draft alone")
}

// keepCovered keeps the unpushed text on disk that drafts are about to replace, unless a verb already has.
func (w *Workspace) keepCovered(drafts []push.Change) error {
	covered, err := w.folder.tree.Covered(drafts)
	if err != nil || len(covered) == 0 {
		return err
	}
	records, err := w.Discards()
	if err != nil {
		return err
	}
	covered = w.withoutKept(covered, records)
	if err := w.folder.covered.Keep(covered...); err != nil || len(covered) == 0 || w.folder.covered.ID() == "" {
		return err
	}
	w.Warn(fmt.Errorf("a draft has replaced or removed unpushed text on disk in %s, such as %s; 'git restore --source %s' brings it back",
		plural.Count(len(covered), "file", "files"), quoted(covered[0].Path[1:], false), w.folder.covered.ID()[:shortID]))
	return nil
}

// withoutKept leaves out the changes on disk that have been discarded since their files were saved.
func (w *Workspace) withoutKept(changes []push.Change, records []push.Record) []push.Change {
	type entry struct {
		record push.Record
		item   push.Discarded
	}
	byID := map[string][]entry{}
	for _, record := range records {
		items, _ := record.Discarded() // What is damaged holds nothing.
		for _, item := range items {
			byID[item.Draft.ID] = append(byID[item.Draft.ID], entry{record, item})
		}
	}
	disk := w.folder.tree.OnDisk()
	return slices.DeleteFunc(changes, func(c push.Change) bool {
		info, err := vfs.Lstat(disk.Files(), c.Path)
		return err == nil && slices.ContainsFunc(byID[c.ID], func(e entry) bool {
			if e.record.Time.Before(info.ModTime()) {
				return false
			}
			text, err := e.item.Read(e.item.Draft.Content)
			return err == nil && disk.IsHeldIn(c, text)
		})
	})
}

var (
	errBothMarked = &merge.Conflict{Reason: "the shell's draft (ours) and another change (theirs) are now both in the file, between <<<<<<< and >>>>>>>"}
	errGoneOnDisk = &merge.Conflict{Reason: "deleted or moved on disk, but edited in the shell; the shell's version is back"}
)

// landOrMark is land, but puts the conflicts of the drafts that pull wants into the files on disk, for any editor.
// Its side settles only a doubt. Between a draft and the disk, neither is more ours than the other.
func (w *Workspace) landOrMark(ctx context.Context, allowed func(push.Change) bool, pull push.Pull) ([]push.Outcome, error) {
	failed, err := w.land(ctx, allowed)
	if err != nil || len(failed) == 0 {
		return failed, err
	}
	wanted := func(c push.Change) bool { return allowed(c) && pull.Wanted(c) }
	settled, err := w.catchUp(ctx, push.Pull{
		Side: pull.Side, Keeper: w.folder.drafts.Keeper("pull" + sideFlag(pull.Side)),
		Wanted: func(c push.Change) bool { return wanted(c) && c.InDoubt() && !c.Outdated && !c.Lost },
	})
	if err != nil {
		return nil, err
	}
	merged, err := w.catchUp(ctx, push.Pull{Keeper: w.folder.drafts.Keeper("pull"), Wanted: wanted})
	if err != nil {
		return nil, err
	}
	failed, err = w.land(ctx, allowed)
	for _, o := range slices.Concat(settled, merged) {
		switch {
		case errors.Is(o.Err, merge.ErrMarked):
			o.Err = errBothMarked
		case errors.Is(o.Err, push.ErrKeptAsNew):
			o.Err = errGoneOnDisk
		default:
			continue
		}
		failed = append(failed, o)
	}
	return failed, err
}

// catchUp merges into drafts what has been done on disk since they began.
func (w *Workspace) catchUp(ctx context.Context, pull push.Pull) ([]push.Outcome, error) {
	unlock, err := w.folder.drafts.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return w.folder.drafts.Tree.Pull(pull)
}

// uncross is for a verb that is about to discard the changes that pick returns. Where one has a part
// in a draft and a later one on disk, it joins the two, or else discards the draft first.
func (r *run) uncross(pick func(all []push.Change) []push.Change) error {
	if !r.InWorktree() {
		return nil
	}
	crossed, err := r.folder.tree.Crossed()
	if err != nil || len(crossed) == 0 {
		return err
	}
	all, err := r.Tree.Changes()
	if err != nil {
		return err
	}
	paths := map[string]bool{}
	for _, c := range pick(all) {
		paths[c.Path], paths[cmp.Or(c.OldPath, c.Path)] = true, true
	}
	picked := func(d push.Change) bool { return paths[d.Path] || paths[d.OldPath] }
	if _, err := r.catchUp(r.ctx, push.Pull{Wanted: func(d push.Change) bool { return picked(d) && !d.Lost }}); err != nil {
		return err
	}
	if crossed, err = r.folder.tree.Crossed(); err != nil {
		return err
	}
	return r.folder.drafts.Keeper(r.verb()).Discard(matching(crossed, nil, picked))
}

// uncrossNamed is uncross for the changes that operands name, that pass a test, and that the verb may touch.
func (r *run) uncrossNamed(operands []string, test func(push.Change) bool) error {
	spec, err := r.pathspec(operands)
	if err != nil {
		return err
	}
	return r.uncross(func(all []push.Change) []push.Change {
		return matching(matching(all, spec, test), nil, r.allowed(spec))
	})
}

// clashes lists the drafts that cannot be joined with what has been done on disk.
func (r *run) clashes() []push.Change {
	if !r.InWorktree() {
		return nil
	}
	clashes, _ := r.folder.tree.Clashes() // The verb's own listing reports an error.
	return clashes
}

// noteClashes names what a list of changes has only one side of, or has with markers that are in no file yet.
func (r *run) noteClashes(spec pathspec) {
	if clashes := matching(r.clashes(), spec, anyChange); len(clashes) > 0 {
		r.Note("%s with what was done on disk since, such as %s; 'git pull' shows both sides, or says what to do",
			plural.Count(len(clashes), "draft clashes", "drafts clash"), r.shown(clashes[0].Path, clashes[0].Dir))
	}
}

// withoutPaths allows no change at the path of a draft that was left, as the disk has only a part of it.
func withoutPaths(allowed func(push.Change) bool, left []push.Outcome) func(push.Change) bool {
	paths := map[string]bool{}
	for _, o := range left {
		paths[o.Path], paths[cmp.Or(o.OldPath, o.Path)] = true, true
	}
	return func(c push.Change) bool { return allowed(c) && !paths[c.Path] }
}
