package git

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/app/source"
	"lx/internal/edit/push"
	"lx/vfs/draft"
)

// repos lists where discards are kept. In a worktree, the shell's drafts over it have their own.
func (r *run) repos() []*push.Repo {
	if r.InWorktree() {
		return []*push.Repo{r.Repo, r.folder.drafts}
	}
	return []*push.Repo{r.Repo}
}

// discards lists the reflog, newest first.
func (s *span) discards() ([]entry, error) {
	var lists [][]part
	err := s.each(nil, func(r *run) error {
		for _, repo := range r.repos() {
			records, err := repo.Discards()
			if err != nil {
				return err
			}
			slices.SortStableFunc(records, func(a, b push.Record) int { return b.Time.Compare(a.Time) })
			lists = append(lists, r.partsOf(repo, records))
		}
		return nil
	})
	return interleave(lists), err
}

// cutOrdinal splits HEAD@{2} or @{2} to 2.
func cutOrdinal(ref string) (int, bool) {
	inner, opens := strings.CutPrefix(strings.TrimPrefix(ref, "HEAD"), "@{")
	inner, closes := strings.CutSuffix(inner, "}")
	n, err := strconv.Atoi(inner)
	return n, opens && closes && err == nil && n >= 0
}

// findDiscard returns the entry of the reflog that an operand names, or nil if it may name something else.
func (s *span) findDiscard(ref string) (*entry, error) {
	at, isOrdinal := cutOrdinal(ref)
	if !isOrdinal && (!isRevision(ref) || isHead(ref) || s.exists(ref)) {
		return nil, nil
	}
	all, err := s.discards()
	if !isOrdinal {
		at = slices.IndexFunc(all, func(d entry) bool { return strings.HasPrefix(d.ID, ref) })
	}
	switch {
	case err != nil && isOrdinal:
		return nil, err
	case at >= 0 && at < len(all):
		return &all[at], nil
	case isOrdinal:
		return nil, s.fatal("%s is not in 'git reflog'", command.Quote(ref))
	}
	return nil, nil
}

// discardedNames writes the paths in an entry that a pathspec picks.
func (d entry) discardedNames(spec pathspec) (names []string) {
	for _, p := range d.parts {
		for _, item := range p.discarded(spec) {
			names = append(names, p.run.shown(item.Path, item.Draft.Dir))
		}
	}
	return names
}

type reflog struct {
	format
	most   int
	expire bool
}

func (v *reflog) flags(set *option.Set) {
	v.most = -1
	set.Count(&v.most, "-n, --max-count=NUM", "list at most NUM", "count")
	set.Count(&v.most, "-NUM", "", "count")
	set.Value("--expire=now", "with 'reflog expire', on the host: delete it all for good", func(when string) error {
		_, err := option.Match("--expire", when, "now", "all")
		v.expire = true
		return err
	})
	set.Ignore("--all, --oneline", "")
	v.format.flags(set)
}

func (v *reflog) run(s *span) error {
	if len(s.Args) > 0 && s.Args[0] == "expire" && !s.exists("expire") || v.expire {
		return v.deleteAll(s)
	}
	if len(s.Args) > 0 && s.Args[0] == "show" && !s.exists("show") {
		s.Args = s.Args[1:]
	}
	spec, err := s.pathspec(withoutHead(s.Args))
	if err != nil {
		return err
	}
	all, err := s.discards()
	for i := 0; i < len(all) && v.most != 0 && err == nil; i++ {
		names := all[i].discardedNames(spec)
		if len(names) == 0 && len(spec) > 0 {
			continue
		}
		v.most--
		s.Out.Printf("%s HEAD@{%d}: %s\n", all[i].ID[:shortID], i, s.summary(all[i], names))
		if v.asked() && !v.silent {
			err = v.print(s, all[i].discardedFiles(spec))
		}
	}
	if len(all) == 0 && err == nil {
		s.Note("nothing has been discarded in the last 30 days; 'git log' lists the pushes")
	}
	return err
}

func (v *reflog) deleteAll(s *span) error {
	switch {
	case !v.expire || !slices.Equal(s.Args, []string{"expire"}):
		return command.Usagef("to delete all that has been discarded, use 'git reflog expire --expire=now'")
	case !s.options.Host || s.options.Write == source.WriteNone:
		return errors.New("a script cannot delete what has been discarded; run 'lx git reflog expire --expire=now' on the host")
	}
	return s.each(nil, func(r *run) (err error) {
		for _, repo := range r.repos() {
			err = errors.Join(err, repo.Expire(time.Now()))
		}
		return err
	})
}

// summary says which verb discarded what, and when.
func (s *span) summary(d entry, names []string) string {
	const most = 3
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	when := d.Time.UTC().Format("2006-01-02 15:04 UTC")
	if d.Author != "" {
		when += ", by " + authorNames(draft.Authors(d.Author))
	}
	return fmt.Sprintf("%s: %s (%s)", s.safe(d.Message), strings.Join(names, ", "), when)
}

// discardedFiles returns discarded changes as they differed from their bases.
func (d entry) discardedFiles(spec pathspec) (files []fileDiff) {
	for _, p := range d.parts {
		for _, item := range p.discarded(spec) {
			if c := item.Change(); !c.Dir || !c.IsNew() && !c.Deleted {
				files = append(files, p.run.liftedFile(discardedFile(item)))
			}
		}
	}
	return files
}

func discardedFile(item push.Discarded) fileDiff {
	c := item.Change()
	return changedFile(c, func() (before, after []byte, err error) {
		if c.Content != "" {
			after, err = item.Read(c.Content)
		}
		if err == nil && !c.IsNew() {
			before, err = item.Read(c.Base)
		}
		return before, after, err
	})
}

// showDiscardedFile prints a file as it was when it was discarded.
func showDiscardedFile(s *span, d entry, name string) error {
	for _, p := range d.parts {
		for _, item := range p.discarded(nil) {
			if p.run.lift(item.Path) != name || item.Draft.Content == "" {
				continue
			}
			data, err := item.Read(item.Draft.Content)
			if err != nil {
				return s.fatal("%s: %s", command.Quote(name[1:]), s.reason(err))
			}
			s.Out.Bytes(data)
			return nil
		}
	}
	return s.fatal("%s holds no text of %s; 'git show --stat %[1]s' lists what it has", d.ID[:shortID], command.Quote(name[1:]))
}
