package git

import (
	"cmp"
	"errors"
	"slices"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/edit/push"
)

type diff struct {
	format
	exitCode bool
}

func (v *diff) flags(set *option.Set) {
	v.format.flags(set)
	set.Ignore("--cached, --staged", "the same as without: there is no index")
	set.Bool(&v.exitCode, "--exit-code", "exit with 1 if there are changes")
	set.Func("--quiet", "the same, and print nothing", func() { v.exitCode, v.silent = true, true })
	set.Refuse("-r, --remote", "'git status' says which files the source has changed, and 'git push -n' shows conflicts")
	set.Ignore("-f, --format=FORMAT", "")
	set.Refuse("--no-index", "use diff -u")
}

func (v *diff) files(s *span) (files []fileDiff, err error) {
	if len(s.Args) == 0 || !isRevision(s.Args[0]) || s.exists(s.Args[0]) {
		spec, err := s.pathspec(s.Args)
		if err != nil {
			return nil, err
		}
		err = s.each(spec, func(r *run) error {
			changes, spec, err := r.changes(s.Args)
			if err == nil && !v.silent {
				r.noteClashes(spec)
			}
			files = append(files, r.outgoing(changes, spec)...)
			return err
		})
		return files, err
	}
	h, operands, err := s.history(s.Args, 2)
	if err != nil {
		return nil, err
	}
	spec, err := s.pathspec(operands)
	if err != nil {
		return nil, err
	}
	if len(h.named) == 0 {
		h.named = []int{0}
	}
	from, to := h.named[0], append(h.named, -1)[1]
	if to > from {
		return nil, errors.New("name the earlier push first")
	}
	return s.since(h, from, to, spec)
}

func (v *diff) run(s *span) error {
	files, err := v.files(s)
	if v.patch = v.patch || !v.asked(); err == nil && !v.silent {
		err = v.print(s, files)
	}
	if err == nil && v.exitCode && len(files) > 0 {
		return command.Exit(1)
	}
	return err
}

// fileDiff is two versions of a file. oldPath is empty for a new one, and path for a deleted one.
type fileDiff struct {
	id, oldPath, path string
	dir               bool
	// load is nil if only the place has changed. Its error is push.ErrNotKept for bytes that are not at hand.
	load func() (before, after []byte, err error)
}

func (f fileDiff) name() string { return cmp.Or(f.path, f.oldPath) }

func (f fileDiff) renamed() bool { return f.oldPath != "" && f.path != "" && f.oldPath != f.path }

func (f fileDiff) letter() string {
	switch {
	case f.oldPath == "":
		return "A"
	case f.path == "":
		return "D"
	case f.renamed():
		return "R"
	}
	return "M"
}

// outgoing returns the tracked changes to files, and the moves of directories, with paths from the top.
func (r *run) outgoing(changes []push.Change, spec pathspec) (files []fileDiff) {
	for _, c := range changes {
		if !c.Tracked() || !spec.wants(c) || c.Dir && (c.IsNew() || c.Deleted) {
			continue
		}
		files = append(files, r.liftedFile(changedFile(c, func() (before, after []byte, err error) {
			if _, after, err = r.Tree.Load(c); err == nil && !c.IsNew() {
				before, err = r.Tree.Before(c)
			}
			return before, after, err
		})))
	}
	return files
}

func changedFile(c push.Change, load func() (before, after []byte, err error)) fileDiff {
	f := fileDiff{id: c.ID, oldPath: c.OldPath, path: c.Path, dir: c.Dir}
	if c.Deleted {
		f.path = ""
	} else if !c.Placed() {
		f.oldPath = c.Path
	}
	if c.Deleted || c.Content != "" {
		f.load = load
	}
	return f
}

func pushedFile(item push.Item) fileDiff {
	f := fileDiff{id: item.ID, oldPath: item.OldPath, path: item.Path, dir: item.Dir}
	switch item.Action {
	case push.Move:
		return f
	case push.Delete:
		f.path = ""
	case push.Edit:
		f.oldPath = f.path
	}
	f.load = func() (before, after []byte, err error) {
		item := item.Loaded()
		if item.NotKept {
			err = push.ErrNotKept
		}
		return item.Before, item.After, err
	}
	return f
}

// combined joins the successive changes of each file, and sorts the result.
func combined(steps []fileDiff) (files []fileDiff) {
	index := map[string]int{}
	for _, step := range steps {
		i, seen := index[step.id]
		if !seen {
			index[step.id], files = len(files), append(files, step)
			continue
		}
		f := &files[i]
		if step.renamed() && f.oldPath == f.path {
			f.oldPath = step.oldPath
		}
		first := f.load
		if f.path = step.path; first == nil {
			f.load = step.load
		} else if step.load != nil {
			f.load = func() ([]byte, []byte, error) {
				before, _, err := first()
				_, after, later := step.load()
				return before, after, cmp.Or(err, later)
			}
		}
	}
	files = slices.DeleteFunc(files, func(f fileDiff) bool { return f.name() == "" || f.dir && !f.renamed() })
	slices.SortStableFunc(files, func(a, b fileDiff) int { return cmp.Compare(a.name(), b.name()) })
	return files
}
