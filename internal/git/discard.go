package git

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"lx/commands/option"
	"lx/internal/push"
	"lx/kb"
	"lx/vfs"
)

// discard restores the changes that operands name, which leaves new files alone unless withAdded.
func (r *run) discard(operands []string, withAdded bool) error {
	all, spec, err := r.changes(operands)
	if err != nil {
		return err
	}
	changes := r.within(spec, matching(all, spec, func(c push.Change) bool { return !c.IsNew() || withAdded && c.Added }))
	changes = r.withoutHeld(changes, all, spec)
	for _, c := range changes {
		if r.Unfinished(c) {
			r.Note("a push had written part of %s, and that part stays", r.shown(c.Path, c.Dir))
		}
	}
	if err := r.Keeper(r.verb()).Discard(changes); err != nil || !r.HasMessages() {
		return err
	}
	rest, err := r.Tree.Changes()
	if err != nil {
		return err
	}
	return r.DropMessages(changes, matching(rest, nil, push.Change.Tracked))
}

// withoutHeld leaves out the changes whose discarding would bring back a directory that another author has deleted.
func (r *run) withoutHeld(changes, all []push.Change, spec pathspec) []push.Change {
	allowed := r.allowed(spec)
	deleted := matching(all, nil, func(c push.Change) bool { return c.Deleted && !allowed(c) })
	return slices.DeleteFunc(changes, func(c push.Change) bool {
		for _, other := range deleted {
			dir, _ := strings.CutSuffix(other.Path, kb.PageSuffix)
			if !c.IsNew() && c.OldPath != dir && (other.Dir || dir != other.Path) && vfs.Within(c.OldPath, dir) {
				r.Failf("%s cannot be restored without %s; name that too", r.shown(c.OldPath, c.Dir), r.credited(other))
				return true
			}
		}
		return false
	})
}

func (r *run) unstage(operands []string) error {
	changes, err := r.picked(operands, func(c push.Change) bool { return c.Added })
	if err != nil {
		return err
	}
	return r.Tree.Mark(changes, false)
}

// withoutHead drops a first operand that names the source as it is.
func withoutHead(operands []string) []string {
	if len(operands) > 0 && isHead(operands[0]) {
		return operands[1:]
	}
	return operands
}

var errNoPast = errors.New("only the source as it is now can be restored, or an entry of 'git reflog'; 'git revert' undoes a push")

// sides is the flags that pick a side of a conflict.
type sides struct{ side push.Side }

func (s *sides) flags(set *option.Set) {
	option.Choice(set, &s.side, push.Ours, "--ours", "merge with the source, and keep our side of each conflict")
	option.Choice(set, &s.side, push.Theirs, "--theirs", "merge with the source, and take its side of each conflict")
	set.Ignore("-q, --quiet", "")
}

type restore struct {
	sides
	staged, worktree bool
	source           string
}

func (v *restore) flags(set *option.Set) {
	set.Bool(&v.staged, "-S, --staged", "only undo 'git add'")
	set.Bool(&v.worktree, "-W, --worktree", "discard the changes, as is the default; with -S, added files too")
	set.String(&v.source, "-s, --source=REF", "bring back what REF of 'git reflog' discarded; with no PATH, all of it")
	v.sides.flags(set)
}

func (v *restore) run(r *run) error {
	if v.source != "" && !isHead(v.source) {
		from, err := r.findDiscard(v.source)
		if from == nil {
			return cmp.Or(err, errNoPast)
		}
		return r.bringBack(*from, r.Args)
	}
	switch {
	case len(r.Args) == 0:
		return r.fatal("you must specify path(s) to restore")
	case v.side != push.Neither:
		return r.pull(r.Args, v.side, false)
	case v.staged && !v.worktree:
		return r.unstage(r.Args)
	}
	return r.discard(r.Args, v.staged)
}

type checkout struct {
	restore
	force bool
}

func (v *checkout) flags(set *option.Set) {
	v.sides.flags(set)
	set.Bool(&v.force, "-f, --force", "with no PATH, discard every change")
	set.Refuse("-b BRANCH", "there are no branches; edits stay here until 'git push'")
}

func (v *checkout) run(r *run) error {
	r.Args = withoutHead(r.Args)
	if len(r.Args) > 0 && !r.exists(r.Args[0]) {
		if _, isOrdinal := cutOrdinal(r.Args[0]); isOrdinal || isRevision(r.Args[0]) {
			v.source, r.Args = r.Args[0], r.Args[1:]
		}
	}
	switch {
	case len(r.Args) > 0 || v.source != "":
		return v.restore.run(r)
	case v.force:
		return r.discard(nil, true)
	}
	return nil
}

type reset struct{ soft, hard bool }

func (v *reset) flags(set *option.Set) {
	set.Bool(&v.hard, "--hard", "discard every change, added files too")
	set.Bool(&v.soft, "--soft", "only undo 'git commit'")
	set.Ignore("--mixed", "")
	set.Ignore("-q, --quiet", "")
}

func (v *reset) run(r *run) error {
	if len(r.Args) > 0 {
		if from, err := r.findDiscard(r.Args[0]); err != nil {
			return err
		} else if from != nil {
			return errors.New("use 'git restore --source " + from.ID[:shortID] + "' to bring that back")
		}
	}
	h, operands, err := r.history(r.Args, 1)
	if err != nil {
		return err
	}
	if len(h.named) > 0 && h.named[0] > h.firstPushed {
		return errors.New("a push cannot be taken back; 'git revert' makes the changes that undo it")
	}
	if v.hard && len(operands) > 0 {
		return r.fatal("cannot do a hard reset with paths; use 'git restore'")
	}
	if v.hard || len(h.named) > 0 && h.named[0] > 0 {
		pending, err := r.pending()
		if err := cmp.Or(err, r.DropMessages(pending, nil)); err != nil {
			return err
		}
	}
	switch {
	case v.hard:
		return r.discard(nil, true)
	case v.soft:
		return nil
	}
	return r.unstage(operands)
}

type clean struct{ force, dry, dirs, quiet bool }

func (v *clean) flags(set *option.Set) {
	set.Bool(&v.force, "-f, --force", "remove them")
	set.Bool(&v.dry, "-n, --dry-run", "only say what would be removed")
	set.Bool(&v.dirs, "-d", "untracked directories too")
	set.Bool(&v.quiet, "-q, --quiet", "say nothing")
	set.Ignore("-x", "")
}

func (v *clean) run(r *run) error {
	if !v.force && !v.dry {
		return r.fatal("refusing to clean without -f or -n")
	}
	v.dirs = v.dirs || len(r.Args) > 0
	if len(r.Args) == 0 {
		r.Args = []string{MountPoint + r.dir() + "/."}
	}
	changes, spec, err := r.changes(r.Args)
	if err != nil {
		return err
	}
	_, untracked := new(status).listed(changes, spec)
	tops := map[string]bool{}
	for _, c := range untracked {
		tops[c.Path] = v.dirs || !c.Dir
	}
	removed := r.within(spec, matching(changes, spec, func(c push.Change) bool { return c.IsNew() && !c.Added && inAny(c.Path, tops) }))
	r.noteGuesses(changes, spec, "left")
	removed = withoutOccupied(removed, changes)
	v.print(r, removed)
	if v.dry {
		return nil
	}
	return r.Keeper(r.verb()).Discard(removed)
}

// inAny reports whether a path, or a directory above it, is in a set.
func inAny(name string, set map[string]bool) bool {
	for ; name != "/"; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// withoutOccupied leaves out the directories that hold a change which stays.
func withoutOccupied(removed, all []push.Change) []push.Change {
	going, occupied := map[string]bool{}, map[string]bool{}
	for _, c := range removed {
		going[c.ID] = true
	}
	for _, c := range all {
		for dir := path.Dir(c.Path); dir != "/" && !going[c.ID]; dir = path.Dir(dir) {
			occupied[dir] = true
		}
	}
	return slices.DeleteFunc(removed, func(c push.Change) bool { return c.Dir && occupied[c.Path] })
}

// print lists what is removed, but for the files in a directory that goes whole.
func (v *clean) print(r *run, removed []push.Change) {
	listed := map[string]bool{}
	for _, c := range removed {
		switch {
		case inAny(c.Path, listed):
		case v.dry:
			r.Out.Println("Would remove " + r.shown(c.Path, c.Dir))
		case !v.quiet:
			r.Out.Println("Removing " + r.shown(c.Path, c.Dir))
		}
		listed[c.Path] = true
	}
}
