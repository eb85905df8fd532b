package git

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"lx/commands"
	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/edit/push"
	"lx/kb"
	"lx/vfs"
)

type remove struct{ recursive, force, cached, dry, quiet bool }

func (v *remove) flags(set *option.Set) {
	set.Bool(&v.recursive, "-r", "directories too")
	set.Bool(&v.force, "-f, --force", "also files that have changes")
	set.Bool(&v.cached, "--cached", "only undo 'git add' of a new file")
	set.Bool(&v.dry, "-n, --dry-run", "only say what would be deleted")
	set.Bool(&v.quiet, "-q, --quiet", "say nothing")
}

// guardedFiles returns the files for a verb that is about to list the changes, and then destroy only those.
func (r *run) guardedFiles() (afero.Fs, error) {
	repos := r.repos()
	return repos[len(repos)-1].Tree.(*push.Drafts).Guarded()
}

func (v *remove) run(s *span) error {
	spec, err := s.pathspec(s.Args)
	switch {
	case err != nil:
		return err
	case len(spec) == 0:
		return s.fatal("no pathspec was given")
	case v.cached:
		return s.unstage(s.Args)
	}
	for _, p := range spec {
		if r, name := s.holding(p.path); p.path == "/" || name == "/" {
			return s.fatal("not removing %s itself; name what is in it", path.Join(MountPoint, p.path))
		} else if r == nil {
			return s.fatal("%s is in none of the sources", command.Quote(p.typed))
		}
	}
	return s.eachNamed(s.Args, v.runIn)
}

func (v *remove) runIn(r *run) error {
	if v.force && !v.dry {
		if err := r.uncrossNamed(r.Args, anyChange); err != nil {
			return err
		}
	}
	files, err := r.guardedFiles()
	if err != nil {
		return err
	}
	changes, spec, err := r.changes(r.Args)
	if err != nil {
		return err
	}
	spec = slices.DeleteFunc(spec, func(p pattern) bool { return !vfs.Within(p.path, r.lift("/")) })
	if len(spec) == 0 {
		return nil // Only a wildcard reached this source.
	}
	inside := matching(changes, spec, func(c push.Change) bool { return !c.Deleted && spec.picks(c.Path) })
	touched := r.within(spec, inside)
	for _, c := range touched {
		if c.Content != "" && !v.force {
			return errors.New(r.shown(c.Path, false) + " has changes that are not pushed; use -f to delete it all the same")
		}
	}
	if err := v.prepare(r, spec, touched); err != nil {
		return err
	}
	// A page can go only after its children, whose directory sorts before it.
	slices.SortFunc(spec, func(a, b pattern) int { return cmp.Compare(a.path, b.path) })
	spared := sparedPaths(inside, r.allowed(spec))
	for _, p := range spec {
		name, _ := p.inner()
		_, err := vfs.Lstat(files, name)
		switch {
		case vfs.IsMissing(err) && slices.ContainsFunc(changes, func(c push.Change) bool { return c.Path == name || c.Guessed && c.OldPath == name }):
			err = nil
		case err == nil && !v.dry:
			err = removeExcept(files, name, spared)
		}
		if err != nil {
			return r.fatal("cannot remove %s: %v", command.Quote(p.typed), err)
		} else if _, stays := spared[name]; !v.quiet && !stays {
			r.Out.Printf("rm %s\n", command.Quote(p.path[1:]))
		}
	}
	if r.InWorktree() && !v.dry {
		return r.confirmDeletions(spec)
	}
	return nil
}

// prepare checks the operands, and keeps the changes that will go with the files.
func (v *remove) prepare(r *run, spec pathspec, changes []push.Change) error {
	for _, p := range spec {
		name, _ := p.inner()
		if info, err := vfs.Lstat(r.Tree.Files(), name); err == nil && info.IsDir() && !v.recursive {
			return r.fatal("not removing %s recursively without -r", command.Quote(p.typed))
		}
	}
	if v.dry {
		return nil
	}
	return r.Keeper(r.verb()).Keep(changes...)
}

// sparedPaths has true for each change that may not be touched, and false for the directories and pages above those.
func sparedPaths(changes []push.Change, allowed func(push.Change) bool) map[string]bool {
	spared := map[string]bool{}
	for _, c := range changes {
		if allowed(c) {
			continue
		}
		spared[c.Path] = !c.Dir
		for dir := path.Dir(c.Path); dir != "/"; dir = path.Dir(dir) {
			spared[dir], spared[dir+kb.PageSuffix] = false, true
		}
	}
	return spared
}

// removeExcept removes a tree, but for what is spared.
func removeExcept(files afero.Fs, name string, spared map[string]bool) error {
	whole, stays := spared[name]
	if !stays {
		return files.RemoveAll(name)
	} else if whole {
		return nil
	}
	entries, err := vfs.ReadDir(files, name)
	for _, entry := range entries {
		if failure := removeExcept(files, vfs.Child(name, entry.Name()), spared); !errors.Is(failure, vfs.ErrDerived) {
			err = cmp.Or(err, failure) // An attachment's text stays or goes with it.
		}
	}
	return err
}

type move struct {
	force, dry, keepText bool
	// done has the moves that are made.
	done []commands.Move
}

func (v *move) flags(set *option.Set) {
	set.Bool(&v.force, "-f, --force", "replace the destination")
	set.Bool(&v.dry, "-n, --dry-run", "only say what would be moved")
	set.Bool(&v.keepText, "--no-links", "do not rewrite the links into and out of what moves")
}

// replacedBy returns the change of the file that a move replaces, if it has one.
func replacedBy(changes []push.Change, from, to string) []push.Change {
	return matching(changes, nil, func(c push.Change) bool { return c.Path == to && to != from && !c.Deleted })
}

func (v *move) run(s *span) error {
	spec, err := s.pathspec(s.Args)
	if err != nil {
		return err
	} else if len(spec) < 2 {
		return command.Usagef("give a source and a destination")
	}
	home, _ := s.holding(spec[0].path)
	for _, p := range spec {
		if r, _ := s.holding(p.path); r == nil || r != home {
			return s.fatal("a page keeps its identity only within one source; to move it to another, use mv and then 'git add'")
		}
	}
	err = s.each(spec, func(r *run) error {
		if r != home {
			return nil
		}
		return v.runIn(r, spec.in(r.root.Dir))
	})
	if len(v.done) > 0 && !v.keepText { // Also where a later operand has failed.
		s.relink(v.done, v.dry)
	}
	return err
}

func (v *move) runIn(r *run, spec pathspec) error {
	files, err := r.guardedFiles()
	if err != nil {
		return err
	}
	changes, err := r.Tree.Changes()
	if err != nil {
		return err
	}
	allowed := r.allowed(spec)
	others := matching(changes, nil, func(c push.Change) bool { return !allowed(c) })
	keeper := r.Keeper(r.verb())
	last := spec[len(spec)-1]
	destination, _ := last.inner()
	info, err := files.Stat(destination)
	into := err == nil && info.IsDir()
	if !into && (len(spec) > 2 || strings.HasSuffix(last.typed, "/")) {
		return r.fatal("destination %s is not a directory", command.Quote(last.typed))
	}
	for _, p := range spec[:len(spec)-1] {
		from, _ := p.inner()
		to := destination
		if into {
			to = path.Join(to, path.Base(from))
		}
		children := strings.TrimSuffix(from, kb.PageSuffix)
		if i := slices.IndexFunc(others, func(c push.Change) bool { return vfs.Within(c.Path, children) || c.Path == to }); i >= 0 {
			return r.fatal("not moving %s, since that would touch %s", command.Quote(p.typed), r.credited(others[i]))
		}
		if _, err := vfs.Lstat(files, to); err == nil && !v.force {
			return r.fatal("destination exists: %s", r.shown(to, false))
		} else if v.dry {
			r.Out.Printf("Renaming %s to %s\n", r.shown(from, false), r.shown(to, false))
		} else if err := keeper.Keep(replacedBy(changes, from, to)...); err != nil {
			return err
		} else if err := files.Rename(from, to); err != nil {
			return r.fatal("cannot move %s: %v", command.Quote(p.typed), err)
		}
		v.done = append(v.done, commands.Move{From: r.absolute(from), To: r.absolute(to)})
	}
	return nil
}
