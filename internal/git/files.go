package git

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/push"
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

func (v *remove) run(r *run) error {
	changes, spec, err := r.changes(r.Args)
	if err != nil {
		return err
	} else if len(spec) == 0 {
		return r.fatal("no pathspec was given")
	} else if v.cached {
		return r.unstage(r.Args)
	}
	for _, c := range changes {
		if spec.wants(c) && c.Content != "" && !v.force {
			return errors.New(r.shown(c.Path, false) + " has changes that are not pushed; use -f to delete it all the same")
		}
	}
	// A page can go only after its children, whose directory sorts before it.
	slices.SortFunc(spec, func(a, b pattern) int { return cmp.Compare(a.path, b.path) })
	files := r.Tree.Files()
	for _, p := range spec {
		info, err := vfs.Lstat(files, p.path)
		switch {
		case p.path == "/":
			return r.fatal("not removing %s itself; name what is in it", MountPoint)
		case err == nil && info.IsDir() && !v.recursive:
			return r.fatal("not removing %s recursively without -r", command.Quote(p.typed))
		case vfs.IsMissing(err) && slices.ContainsFunc(changes, func(c push.Change) bool { return c.Path == p.path }):
			err = nil
		case err == nil && !v.dry:
			err = files.RemoveAll(p.path)
		}
		if err != nil {
			return r.fatal("cannot remove %s: %v", command.Quote(p.typed), err)
		} else if !v.quiet {
			r.Out.Printf("rm %s\n", command.Quote(p.path[1:]))
		}
	}
	return nil
}

type move struct{ force, dry bool }

func (v *move) flags(set *option.Set) {
	set.Bool(&v.force, "-f, --force", "replace the destination")
	set.Bool(&v.dry, "-n, --dry-run", "only say what would be moved")
}

func (v *move) run(r *run) error {
	spec, err := r.pathspec(r.Args)
	if err != nil {
		return err
	} else if len(spec) < 2 {
		return command.Usagef("give a source and a destination")
	}
	files, last := r.Tree.Files(), spec[len(spec)-1]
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
		if _, err := vfs.Lstat(files, to); err == nil && !v.force {
			return r.fatal("destination exists: %s", r.shown(to, false))
		} else if v.dry {
			r.Out.Printf("Renaming %s to %s\n", r.shown(from.path, false), r.shown(to, false))
		} else if err := files.Rename(from.path, to); err != nil {
			return r.fatal("cannot move %s: %v", command.Quote(from.typed), err)
		}
	}
	return nil
}
