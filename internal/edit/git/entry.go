package git

import (
	"cmp"
	"slices"

	"lx/internal/edit/push"
)

// entry is one push of the log, or one discard of the reflog. A verb that spans sources leaves a record in each, all with one id.
type entry struct {
	push.Record
	parts []part
}

// part is one source's record of an entry.
type part struct {
	run    *run
	repo   *push.Repo
	record push.Record
}

// partsOf returns a repo's records as parts.
func (r *run) partsOf(repo *push.Repo, records []push.Record) (parts []part) {
	for _, record := range records {
		parts = append(parts, part{r, repo, record})
	}
	return parts
}

// interleave joins lists that are each newest first. It keeps the order of each, even if a clock has been set back.
func interleave(lists [][]part) (entries []entry) {
	index := map[string]int{}
	for {
		lists = slices.DeleteFunc(lists, func(list []part) bool { return len(list) == 0 })
		if len(lists) == 0 {
			return entries
		}
		newest := 0
		for i, list := range lists {
			if list[0].record.Time.After(lists[newest][0].record.Time) {
				newest = i
			}
		}
		p := lists[newest][0]
		lists[newest] = lists[newest][1:]
		at, seen := index[p.record.ID]
		if !seen || p.record.Damaged {
			at, index[p.record.ID] = len(entries), len(entries)
			entries = append(entries, entry{Record: p.record})
		}
		e := &entries[at]
		e.Message, e.parts = cmp.Or(e.Message, p.record.Message), slices.Insert(e.parts, 0, p)
	}
}

// pushed returns what a push did in the part's source.
func (p part) pushed() ([]push.Item, error) {
	items, err := p.record.Items()
	return slices.DeleteFunc(items, func(item push.Item) bool { return !p.run.claims(historyOf, item.Scope) }), err
}

// discarded returns the changes of the part that a pathspec picks. It warns of a damaged one.
func (p part) discarded(spec pathspec) []push.Discarded {
	items, err := p.record.Discarded()
	if err != nil && !p.record.Damaged {
		p.run.Warnf("%s", p.run.reason(err))
	}
	spec = spec.in(p.run.root.Dir)
	return slices.DeleteFunc(items, func(item push.Discarded) bool {
		return !spec.wants(item.Change()) || !p.run.claims(discardsOf, item.Draft.Scope)
	})
}
