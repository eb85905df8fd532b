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

// discard is one entry of the reflog, and the repo whose tree it came from.
type discard struct {
	push.Record
	repo *push.Repo
}

// repos lists where discards are kept. In a worktree, the shell's drafts over it have their own.
func (r *run) repos() []*push.Repo {
	if r.InWorktree() {
		return []*push.Repo{r.Repo, r.folder.drafts}
	}
	return []*push.Repo{r.Repo}
}

// discards lists the reflog, newest first.
func (r *run) discards() (all []discard, err error) {
	for _, repo := range r.repos() {
		records, err := repo.Discards()
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			all = append(all, discard{record, repo})
		}
	}
	slices.SortStableFunc(all, func(a, b discard) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// cutOrdinal splits HEAD@{2} or @{2} to 2.
func cutOrdinal(ref string) (int, bool) {
	inner, opens := strings.CutPrefix(strings.TrimPrefix(ref, "HEAD"), "@{")
	inner, closes := strings.CutSuffix(inner, "}")
	n, err := strconv.Atoi(inner)
	return n, opens && closes && err == nil && n >= 0
}

// findDiscard returns the entry of the reflog that an operand names, or nil if it may name something else.
func (r *run) findDiscard(ref string) (*discard, error) {
	at, isOrdinal := cutOrdinal(ref)
	if !isOrdinal && (!isRevision(ref) || isHead(ref) || r.exists(ref)) {
		return nil, nil
	}
	all, err := r.discards()
	if !isOrdinal {
		at = slices.IndexFunc(all, func(d discard) bool { return strings.HasPrefix(d.ID, ref) })
	}
	switch {
	case err != nil && isOrdinal:
		return nil, err
	case at >= 0 && at < len(all):
		return &all[at], nil
	case isOrdinal:
		return nil, r.fatal("%s is not in 'git reflog'", command.Quote(ref))
	}
	return nil, nil
}

// contents returns the changes of an entry that a pathspec picks. It warns of a damaged one.
func (r *run) contents(d discard, spec pathspec) []push.Discarded {
	items, err := d.Discarded()
	if err != nil && !d.Damaged {
		r.Warnf("%s", r.reason(err))
	}
	return slices.DeleteFunc(items, func(item push.Discarded) bool { return !spec.wants(item.Change()) })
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

func (v *reflog) run(r *run) error {
	if len(r.Args) > 0 && r.Args[0] == "expire" && !r.exists("expire") || v.expire {
		return v.deleteAll(r)
	}
	if len(r.Args) > 0 && r.Args[0] == "show" && !r.exists("show") {
		r.Args = r.Args[1:]
	}
	spec, err := r.pathspec(withoutHead(r.Args))
	if err != nil {
		return err
	}
	all, err := r.discards()
	for i := 0; i < len(all) && v.most != 0 && err == nil; i++ {
		items := r.contents(all[i], spec)
		if len(items) == 0 && len(spec) > 0 {
			continue
		}
		v.most--
		r.Out.Printf("%s HEAD@{%d}: %s\n", all[i].ID[:shortID], i, r.summary(all[i], items))
		if v.asked() && !v.silent {
			err = v.print(r, discardedFiles(items))
		}
	}
	if len(all) == 0 && err == nil {
		r.Note("nothing has been discarded in the last 30 days; 'git log' lists the pushes")
	}
	return err
}

func (v *reflog) deleteAll(r *run) (err error) {
	switch {
	case !v.expire || !slices.Equal(r.Args, []string{"expire"}):
		return command.Usagef("to delete all that has been discarded, use 'git reflog expire --expire=now'")
	case !r.Host || r.options.Write == source.WriteNone:
		return errors.New("a script cannot delete what has been discarded; run 'lx git reflog expire --expire=now' on the host")
	}
	for _, repo := range r.repos() {
		err = errors.Join(err, repo.Expire(time.Now()))
	}
	return err
}

// summary says which verb discarded what, and when.
func (r *run) summary(d discard, items []push.Discarded) string {
	const most = 3
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, r.shown(item.Path, item.Draft.Dir))
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	when := d.Time.UTC().Format("2006-01-02 15:04 UTC")
	if d.Author != "" {
		when += ", by " + authorNames(draft.Authors(d.Author))
	}
	return fmt.Sprintf("%s: %s (%s)", r.safe(d.Message), strings.Join(names, ", "), when)
}

// discardedFiles returns discarded changes as they differed from their bases.
func discardedFiles(items []push.Discarded) (files []fileDiff) {
	for _, item := range items {
		c := item.Change()
		if c.Dir && (c.IsNew() || c.Deleted) {
			continue
		}
		files = append(files, changedFile(c, func() (before, after []byte, err error) {
			if c.Content != "" {
				after, err = item.Read(c.Content)
			}
			if err == nil && !c.IsNew() {
				before, err = item.Read(c.Base)
			}
			return before, after, err
		}))
	}
	return files
}

// showDiscardedFile prints a file as it was when it was discarded.
func showDiscardedFile(r *run, d discard, name string) error {
	items := r.contents(d, nil)
	i := slices.IndexFunc(items, func(item push.Discarded) bool { return item.Path == name && item.Draft.Content != "" })
	if i < 0 {
		return r.fatal("%s holds no text of %s; 'git show --stat %[1]s' lists what it has", d.ID[:shortID], command.Quote(name[1:]))
	}
	data, err := items[i].Read(items[i].Draft.Content)
	if err != nil {
		return r.fatal("%s: %s", command.Quote(name[1:]), r.reason(err))
	}
	r.Out.Bytes(data)
	return nil
}
