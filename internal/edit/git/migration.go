package git

import (
	"fmt"
	"slices"

	"lx/internal/edit/push"
	"lx/vfs/draft"
)

// A move between sources is a new file in one and a deletion in the other. The deletion
// waits until its copy is pushed, so that the file is always in one of them.

// likeness is what a deleted file shares with its copy: its bytes, or where those were not kept, its name.
type likeness struct {
	content draft.Blob
	name    string
}

func likenessOf(deleted draft.Draft) likeness {
	if deleted.Base == "" {
		return likeness{name: deleted.Origin.Name}
	}
	return likeness{content: deleted.Base}
}

func deletesFile(d draft.Draft) bool { return d.Deleted && !d.Dir }

// stored returns a source's drafts without asking the source, which may be down.
func (r *run) stored() []draft.Draft {
	if r.open() != nil {
		return nil // Its turn reports that.
	} else if drafts, ok := r.Tree.(*push.Drafts); ok {
		return drafts.Stored()
	}
	return nil
}

// copiesElsewhere returns the other sources that have new files, by the files' likeness. Those that pass are left out.
func (r *run) copiesElsewhere(passes func(draft.Draft) bool) map[likeness]*run {
	copies := map[likeness]*run{}
	for _, other := range r.runs {
		if other == r || other.root.ReadOnly {
			continue
		}
		for _, d := range other.stored() {
			if !d.IsNew() || d.Dir || d.Size == 0 || passes(d) || historyOf(other) == historyOf(r) && (r.shows(d.Scope) || !other.shows(d.Scope)) {
				continue
			}
			copies[likeness{content: d.Content}], copies[likeness{name: d.Place.Name}] = other, other
		}
	}
	return copies
}

// destinationsFirst returns the sources in an order that lets one push finish a move between two of them.
func (s *span) destinationsFirst(operands []string) []*run {
	spec, err := s.pathspec(operands)
	if err != nil || !s.several() {
		return s.runs
	}
	var first, last []*run
	for _, r := range s.runs {
		if spec.reaches(r.root.Dir) && !r.root.ReadOnly && r.awaitsCopies() {
			last = append(last, r)
		} else {
			first = append(first, r)
		}
	}
	return append(first, last...)
}

func (r *run) awaitsCopies() bool {
	deleted := slices.DeleteFunc(r.stored(), func(d draft.Draft) bool { return !deletesFile(d) })
	if len(deleted) == 0 {
		return false
	}
	copies := r.copiesElsewhere(func(draft.Draft) bool { return false })
	return slices.ContainsFunc(deleted, func(d draft.Draft) bool { return copies[likenessOf(d)] != nil })
}

// holdMoved takes out of a request the deletions whose copies are not pushed, unless they are named, and returns their outcomes.
func (r *run) holdMoved(changes []push.Change, spec pathspec, request *push.Request) (held []push.Outcome) {
	allowed := request.Allowed
	deleted := matching(changes, spec, func(c push.Change) bool { return deletesFile(c.Draft) && allowed(c) && !spec.names(c) })
	if len(deleted) == 0 {
		return nil
	}
	// A dry run leaves even the copies that a push would send.
	copies, waits := r.copiesElsewhere(func(d draft.Draft) bool { return request.Dry && d.Added }), map[string]bool{}
	for _, c := range deleted {
		if other := copies[likenessOf(c.Draft)]; other != nil {
			waits[c.ID] = true
			held = append(held, c.Outcome(push.Delete,
				fmt.Errorf("not deleted, since its copy in %s is not pushed; 'git add' and push that, or name this file to delete it now", other.root.Dir[1:])))
		}
	}
	request.Allowed = func(c push.Change) bool { return allowed(c) && !waits[c.ID] }
	return held
}
