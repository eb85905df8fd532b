package git

import (
	"path"
	"slices"

	"lx/commands/option"
	"lx/internal/edit/push"
)

type clean struct{ force, dry, dirs, quiet bool }

func (v *clean) flags(set *option.Set) {
	set.Bool(&v.force, "-f, --force", "remove them")
	set.Bool(&v.dry, "-n, --dry-run", "only say what would be removed")
	set.Bool(&v.dirs, "-d", "untracked directories too")
	set.Bool(&v.quiet, "-q, --quiet", "say nothing")
	set.Ignore("-x", "")
}

func (v *clean) run(s *span) error {
	if !v.force && !v.dry {
		return s.fatal("refusing to clean without -f or -n")
	}
	v.dirs = v.dirs || len(s.Args) > 0
	if len(s.Args) == 0 {
		s.Args = []string{MountPoint + s.dir() + "/."}
	}
	return s.eachNamed(s.Args, v.runIn)
}

func (v *clean) runIn(r *run) error {
	spec, err := r.pathspec(r.Args)
	if err == nil && !v.dry {
		err = r.uncross(func(all []push.Change) []push.Change { return matching(v.untracked(all, spec), nil, r.allowed(spec)) })
	}
	if err != nil {
		return err
	}
	changes, _, err := r.changes(r.Args)
	if err != nil {
		return err
	}
	removed := r.within(spec, v.untracked(changes, spec))
	r.noteGuesses(changes, spec, "left")
	removed = withoutOccupied(removed, changes)
	v.print(r, removed)
	if v.dry {
		return nil
	}
	return r.Keeper(r.verb()).Discard(removed)
}

// untracked returns the changes that the flags and operands ask to remove.
func (v *clean) untracked(changes []push.Change, spec pathspec) []push.Change {
	_, listed := new(status).listed(changes, spec)
	tops := map[string]bool{}
	for _, c := range listed {
		tops[c.Path] = v.dirs || !c.Dir
	}
	return matching(changes, spec, func(c push.Change) bool { return c.IsNew() && !c.Added && inAny(c.Path, tops) })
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
