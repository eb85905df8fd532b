package push

import (
	"errors"
	"fmt"

	"lx/kb"
	"lx/vfs/draft"
)

// Held is why a change is left alone: it cannot go without another, which may not be touched.
type Held struct{ By Change }

func (h *Held) Error() string { return fmt.Sprintf("it cannot go without %q", h.By.Path[1:]) }

// ErrJoined is why a change is left alone that was allowed when it was listed.
var ErrJoined = errors.New("another author has just written to it too, so it must be named")

// Outgoing returns the changes that a push would send.
func Outgoing(changes []Change, request Request) []Change {
	p := pusher{request: request}
	p.choose(changes)
	return p.picked()
}

// HeldOf returns the outcomes of the changes that a push would hold back.
func HeldOf(changes []Change, request Request) []Outcome {
	p := pusher{request: request}
	p.choose(changes)
	return p.outcomes
}

func (p *pusher) picked() (chosen []Change) {
	for _, c := range p.chosen {
		chosen = append(chosen, *c)
	}
	return chosen
}

// dependencies is how changes depend on each other.
type dependencies struct {
	// needs has the changes that must be sent with one: its new directory, and the change that frees its name.
	needs map[*Change][]*Change
	// replaces holds, for a change that takes a name, the one that has it now.
	replaces map[*Change]*Change
	// dependents is the reverse of needs. It also has the deletion of the directory that a file leaves.
	dependents map[*Change][]*Change
}

func dependenciesOf(changes []Change) dependencies {
	byID, byOrigin := map[string]*Change{}, map[draft.Place]*Change{}
	for i, c := range changes {
		byID[c.ID] = &changes[i]
		if !c.IsNew() && (c.Deleted || c.Placed()) {
			byOrigin[c.Origin] = &changes[i]
		}
	}
	l := dependencies{map[*Change][]*Change{}, map[*Change]*Change{}, map[*Change][]*Change{}}
	need := func(c, other *Change) {
		l.needs[c] = append(l.needs[c], other)
		l.dependents[other] = append(l.dependents[other], c)
	}
	for i := range changes {
		c := &changes[i]
		for _, id := range []string{c.Origin.Parent, kb.EntryID(c.Origin.Parent)} {
			if dir := byID[id]; dir != nil && dir.Deleted {
				l.dependents[c] = append(l.dependents[c], dir)
			}
		}
		if !c.Placed() {
			continue
		}
		place := c.Place
		if parent := byID[place.Parent]; parent != nil && parent.IsNew() {
			need(c, parent)
			if parent.Owner != "" {
				place.Parent = kb.FileID(parent.Owner, kb.ChildrenDir)
			}
		}
		if owner := byID[c.Owner]; owner != nil && owner.IsNew() && owner.Added {
			need(c, owner)
		}
		if other := byOrigin[place]; other != nil {
			l.replaces[c] = other
			need(c, other)
		}
	}
	return l
}

// blockers has, for each change that may not be sent or that depends on one, the change that may not.
func (l dependencies) blockers(changes []Change, allowed func(Change) bool) map[*Change]*Change {
	blockers := map[*Change]*Change{}
	var hold func(c, by *Change)
	hold = func(c, by *Change) {
		if blockers[c] != nil {
			return
		}
		blockers[c] = by
		for _, dependent := range l.dependents[c] {
			hold(dependent, by)
		}
	}
	for i, c := range changes {
		if !allowed(c) || c.Guessed {
			hold(&changes[i], &changes[i])
		}
	}
	return blockers
}

// choose picks the wanted changes with what they need, and notes those that are held.
func (p *pusher) choose(changes []Change) {
	l := dependenciesOf(changes)
	blockers := l.blockers(changes, p.request.allows)
	p.replaces = l.replaces
	p.replacedBy = map[*Change]*Change{}
	p.deleted = map[string]bool{}
	picked := map[*Change]bool{}
	var pick func(*Change)
	pick = func(c *Change) {
		if picked[c] {
			return
		}
		picked[c] = true
		if other := l.replaces[c]; other != nil {
			p.replacedBy[other] = c
		}
		for _, other := range l.needs[c] {
			pick(other)
		}
	}
	for i, c := range changes {
		p.deleted[c.ID] = c.Deleted
		switch blocker := blockers[&changes[i]]; {
		case (!c.Tracked() || !p.request.wants(c)) && !p.request.Pictures[c.Path] || !p.request.allows(c):
		case blocker != nil:
			p.outcomes = append(p.outcomes, c.Outcome("", &Held{*blocker}))
		default:
			pick(&changes[i])
		}
	}
	for i := range changes {
		if picked[&changes[i]] {
			p.chosen = append(p.chosen, &changes[i])
		}
	}
}

var errChanged = errors.New("it has changed since it was shown; look again")

func (p *pusher) noteParents() {
	if p.request.AsListed {
		p.parents = map[*Change]string{}
		for _, c := range p.chosen {
			p.parents[c] = c.Place.Parent
		}
	}
}

// checkAgain says why a chosen change must stay, given how it is just before it is sent. places says that its name is sent too.
func (p *pusher) checkAgain(listed *Change, now Change, places bool) error {
	if !p.request.AsListed {
		if !p.request.allows(now) {
			return ErrJoined
		}
		return nil
	}
	p.mu.Lock()
	parent := p.parents[listed]
	p.mu.Unlock()
	// An edit that has been sent leaves no content and no mode.
	rewritten := now.Content != "" && now.Content != listed.Content || now.Mode != nil && now.OctalMode() != listed.OctalMode()
	if rewritten || places && (now.Place.Name != listed.Place.Name || p.resolve(now.Place.Parent) != p.resolve(parent)) {
		return errChanged
	}
	return nil
}
