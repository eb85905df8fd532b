package git

import (
	"path"
	"slices"
	"strings"

	"lx/internal/edit/push"
	"lx/kb"
	"lx/vfs/draft"
)

// withoutHeld leaves out the changes that cannot be discarded while some other stays.
func (r *run) withoutHeld(changes, all []push.Change, spec pathspec) []push.Change {
	going := map[string]bool{}
	for _, c := range changes {
		going[c.ID] = true
	}
	// One that stays may hold up another in turn.
	for count := -1; count != len(changes); {
		count = len(changes)
		rest := indexStaying(matching(all, nil, func(c push.Change) bool { return !going[c.ID] }), r.allowed(spec))
		changes = slices.DeleteFunc(changes, func(c push.Change) bool {
			other, held := rest.holder(c)
			if held {
				going[c.ID] = false
				r.Failf("%s cannot be restored without %s; name that too", r.shown(c.OldPath, c.Dir), r.credited(other))
			}
			return held
		})
	}
	return changes
}

// staying is the changes that a verb does not discard.
type staying struct {
	allowed func(push.Change) bool
	// left has the moves and deletions by the directory that they empty, and at the new and moved files by place.
	left map[string]push.Change
	at   map[draft.Place]push.Change
	// holdsOthers has the directories with a change that may not be touched.
	holdsOthers map[string]bool
}

// dirOf is the directory of the children of a folder or a page.
func dirOf(name string) string { return strings.TrimSuffix(name, kb.PageSuffix) }

func indexStaying(changes []push.Change, allowed func(push.Change) bool) staying {
	s := staying{allowed, map[string]push.Change{}, map[draft.Place]push.Change{}, map[string]bool{}}
	for _, c := range changes {
		if c.Placed() {
			s.at[c.Place] = c
		}
		if c.Deleted || c.Placed() && !c.IsNew() {
			s.left[dirOf(c.OldPath)] = c
		}
		if allowed(c) {
			continue
		}
		for dir := path.Dir(c.Path); dir != "/"; dir = path.Dir(dir) {
			s.holdsOthers[dir] = true
		}
	}
	return s
}

// holder returns the change that discarding a move or deletion would undo, hide or strand.
func (s staying) holder(c push.Change) (push.Change, bool) {
	if c.IsNew() || !c.Placed() && !c.Deleted {
		return push.Change{}, false
	}
	if taker, ok := s.at[c.Origin]; ok && (!s.allowed(taker) || s.holdsOthers[dirOf(c.Path)]) {
		return taker, true
	}
	for dir := path.Dir(c.OldPath); dir != "/"; dir = path.Dir(dir) {
		above, ok := s.left[dir]
		movedIntoIt := above.Placed() && strings.HasPrefix(above.Path, dirOf(c.Path)+"/")
		if ok && (movedIntoIt || above.Deleted && !s.allowed(above)) {
			return above, true
		}
	}
	return push.Change{}, false
}
