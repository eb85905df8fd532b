package git

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/plural"
	"lx/internal/push"
	"lx/vfs"
)

type add struct{ all, update, dry, verbose, force bool }

func (a *add) flags(set *option.Set) {
	set.Bool(&a.all, "-A, --all", "with no PATH, add everything")
	set.Bool(&a.update, "-u, --update", "add no new files")
	set.Bool(&a.dry, "-n, --dry-run", "only say what would be added")
	set.Bool(&a.verbose, "-v, --verbose", "say what is added")
	set.Bool(&a.force, "-f, --force", "add editors' backups and swap files too")
	set.Ignore("-N, --intent-to-add", "")
	set.Refuse("-p, --patch", "a push sends whole files; edit the file to leave a part out")
}

func (a *add) run(r *run) error {
	if len(r.Args) == 0 && !a.all && !a.update {
		r.Warnf("nothing specified, nothing added; maybe you wanted 'git add .'")
		return nil
	}
	changes, err := r.picked(r.Args, func(c push.Change) bool { return !c.Added && (!a.update || !c.IsNew()) })
	if !a.force {
		changes = r.withoutLitter(changes)
	}
	for _, c := range changes {
		if (a.dry || a.verbose) && !c.Dir {
			r.Out.Printf("add %s\n", command.Quote(c.Path[1:]))
		}
	}
	if err != nil || a.dry {
		return err
	}
	return r.Tree.Mark(changes, true)
}

// withoutLitter leaves out the new files that editors and file managers make, unless an operand names one.
func (r *run) withoutLitter(changes []push.Change) []push.Change {
	var litter []string
	changes = slices.DeleteFunc(changes, func(c push.Change) bool {
		names := func(operand string) bool { return r.FS.Abs(operand) == MountPoint+c.Path }
		if !c.IsNew() || c.Dir || !push.IsLitter(c.Path) || slices.ContainsFunc(r.Args, names) {
			return false
		}
		litter = append(litter, c.Path)
		return true
	})
	if len(litter) > 0 {
		r.Note("left out %s, such as %s; 'git add -f' takes those too", plural.Count(len(litter), "backup or swap file", "backup or swap files"), r.shown(litter[0], false))
	}
	return changes
}

// discard restores the changes that operands name, which leaves new files alone unless withAdded.
func (r *run) discard(operands []string, withAdded bool) error {
	changes, err := r.picked(operands, func(c push.Change) bool { return !c.IsNew() || withAdded && c.Added })
	if err != nil {
		return err
	}
	for _, c := range changes {
		if r.Unfinished(c) {
			r.Note("a push had written part of %s, and that part stays", r.shown(c.Path, c.Dir))
		}
	}
	if err := r.Restore(changes); err != nil || r.Message() == "" {
		return err
	}
	if left, err := r.picked(nil, push.Change.Tracked); err != nil || len(left) > 0 {
		return err
	}
	return r.SetMessage("") // All that it described is gone.
}

func (r *run) unstage(operands []string) error {
	changes, err := r.picked(operands, anyChange)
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

var errNoPast = errors.New("only the source as it is now can be restored; 'git revert' undoes a push")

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
}

func (v *restore) flags(set *option.Set) {
	set.Bool(&v.staged, "-S, --staged", "only undo 'git add'")
	set.Bool(&v.worktree, "-W, --worktree", "discard the changes, as is the default; with -S, added files too")
	set.Value("-s, --source=HEAD", "", func(from string) error {
		if !isHead(from) {
			return errNoPast
		}
		return nil
	})
	v.sides.flags(set)
}

func (v *restore) run(r *run) error {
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
	if r.Args = withoutHead(r.Args); len(r.Args) > 0 && isRevision(r.Args[0]) && !r.exists(r.Args[0]) {
		return errNoPast
	}
	switch {
	case len(r.Args) > 0:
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
		if err := r.SetMessage(""); err != nil {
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
	if v.dirs = v.dirs || len(r.Args) > 0; len(r.Args) == 0 {
		r.Args = []string{MountPoint + r.dir()}
	}
	changes, spec, err := r.changes(r.Args)
	if err != nil {
		return err
	}
	_, untracked := new(status).listed(changes, spec)
	var doomed pathspec
	for _, c := range untracked {
		if c.Dir && !v.dirs {
			continue
		}
		if doomed = append(doomed, pattern{path: c.Path}); v.dry {
			r.Out.Println("Would remove " + r.shown(c.Path, c.Dir))
		} else if !v.quiet {
			r.Out.Println("Removing " + r.shown(c.Path, c.Dir))
		}
	}
	if v.dry {
		return nil
	}
	return r.Restore(slices.DeleteFunc(changes, func(c push.Change) bool {
		return c.Tracked() || !spec.wants(c) || !slices.ContainsFunc(doomed, func(p pattern) bool { return vfs.Within(c.Path, p.path) })
	}))
}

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

type commit struct {
	messages           []string
	file               string
	amend, keep, quiet bool
}

func (v *commit) flags(set *option.Set) {
	set.Strings(&v.messages, "-m, --message=MESSAGE", "the message; several are paragraphs")
	set.String(&v.file, "-F, --file=FILE", "read the message from FILE, or - for standard input")
	set.Bool(&v.amend, "--amend", "replace the message that is not pushed yet")
	set.Bool(&v.keep, "--no-edit", "")
	set.Bool(&v.quiet, "-q, --quiet", "say nothing")
	set.Ignore("-a, --all", "every change but untracked files is always included")
	set.Ignore("-n, --no-verify", "")
}

func (v *commit) message(r *run) (string, error) {
	var text []byte
	var err error
	switch v.file {
	case "":
		text = []byte(strings.Join(v.messages, "\n\n"))
	case "-":
		text, err = io.ReadAll(io.LimitReader(r.Stdin, 1<<20))
	default:
		text, err = vfs.ReadFile(r.FS, v.file)
	}
	return strings.TrimSpace(string(text)), err
}

func (v *commit) run(r *run) error {
	message, err := v.message(r)
	if err != nil {
		return err
	} else if message == "" && v.amend && v.keep {
		return nil
	} else if message == "" {
		return command.Usagef("give a message with -m")
	} else if len(r.Args) > 0 {
		return errors.New("a commit only names the next push; to send some files alone, use 'git push PATH...'")
	}
	changes, err := r.picked(nil, push.Change.Tracked)
	if err != nil {
		return err
	} else if len(changes) == 0 {
		r.Out.Println("nothing to commit; new files need 'git add'")
		return command.Exit(1)
	}
	whole := message
	if earlier := r.Message(); earlier != "" && !v.amend {
		whole += "\n\n" + earlier
	}
	if !v.quiet {
		r.Out.Printf("[main %s] %s\n %s; 'git push' sends them\n", pendingID, subject(message), plural.Count(len(changes), "change", "changes"))
	}
	return r.SetMessage(whole)
}
