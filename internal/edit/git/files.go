package git

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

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

func (v *remove) run(r *run) error {
	if v.force && !v.dry && !v.cached && len(r.Args) > 0 {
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
	} else if len(spec) == 0 {
		return r.fatal("no pathspec was given")
	} else if v.cached {
		return r.unstage(r.Args)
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
		_, err := vfs.Lstat(files, p.path)
		switch {
		case vfs.IsMissing(err) && slices.ContainsFunc(changes, func(c push.Change) bool { return c.Path == p.path || c.Guessed && c.OldPath == p.path }):
			err = nil
		case err == nil && !v.dry:
			err = removeExcept(files, p.path, spared)
		}
		if err != nil {
			return r.fatal("cannot remove %s: %v", command.Quote(p.typed), err)
		} else if _, stays := spared[p.path]; !v.quiet && !stays {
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
		info, err := vfs.Lstat(r.Tree.Files(), p.path)
		switch {
		case p.path == "/":
			return r.fatal("not removing %s itself; name what is in it", MountPoint)
		case err == nil && info.IsDir() && !v.recursive:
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

type move struct{ force, dry bool }

func (v *move) flags(set *option.Set) {
	set.Bool(&v.force, "-f, --force", "replace the destination")
	set.Bool(&v.dry, "-n, --dry-run", "only say what would be moved")
}

// replacedBy returns the change of the file that a move replaces, if it has one.
func replacedBy(changes []push.Change, from, to string) []push.Change {
	return matching(changes, nil, func(c push.Change) bool { return c.Path == to && to != from && !c.Deleted })
}

func (v *move) run(r *run) error {
	spec, err := r.pathspec(r.Args)
	if err != nil {
		return err
	} else if len(spec) < 2 {
		return command.Usagef("give a source and a destination")
	}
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
	info, err := files.Stat(last.path)
	into := err == nil && info.IsDir()
	if !into && (len(spec) > 2 || strings.HasSuffix(last.typed, "/")) {
		return r.fatal("destination %s is not a directory", command.Quote(last.typed))
	}
	for _, from := range spec[:len(spec)-1] {
		to := last.path
		if into {
			to = path.Join(to, path.Base(from.path))
		}
		children := strings.TrimSuffix(from.path, kb.PageSuffix)
		if i := slices.IndexFunc(others, func(c push.Change) bool { return vfs.Within(c.Path, children) || c.Path == to }); i >= 0 {
			return r.fatal("not moving %s, since that would touch %s", command.Quote(from.typed), r.credited(others[i]))
		}
		if _, err := vfs.Lstat(files, to); err == nil && !v.force {
			return r.fatal("destination exists: %s", r.shown(to, false))
		} else if v.dry {
			r.Out.Printf("Renaming %s to %s\n", r.shown(from.path, false), r.shown(to, false))
		} else if err := keeper.Keep(replacedBy(changes, from.path, to)...); err != nil {
			return err
		} else if err := files.Rename(from.path, to); err != nil {
			return r.fatal("cannot move %s: %v", command.Quote(from.typed), err)
		}
	}
	return nil
}
