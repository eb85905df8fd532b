package target

import (
	"cmp"
	"maps"
	"slices"

	"lx/mdx"
	"lx/mdx/blockapi"
)

// A block that cannot be changed in place is made anew before the old one is
// deleted. If the push has to stop in between, the page would keep both. So it
// takes its new blocks back, and then merges again or reports the conflict.

// trail is what a job has written so far, as far as it takes to recognise that or take it back.
type trail struct {
	// Made has the ids of the blocks that the job has created.
	Made []string `json:"made,omitempty"`
	// Homes has the first place of each other block that it has moved.
	Homes map[string]place `json:"homes,omitempty"`
	// Deleted says that it has deleted blocks, so some of Made may be the only copies.
	Deleted bool `json:"deleted,omitempty"`
}

// place is where a block stands: under which parent, and after how many siblings.
type place struct {
	Parent string `json:"parent,omitempty"`
	At     int    `json:"at,omitempty"`
}

// trailAfter adds to the intent's trail the steps that a page shows.
func (in *intent) trailAfter(shown []step) trail {
	t := trail{Made: slices.Clone(in.Trail.Made), Homes: map[string]place{}, Deleted: in.Trail.Deleted}
	start := indexOf(treeOf(in.Start))
	for _, call := range shown {
		t.Deleted = t.Deleted || call.deletes() && !in.ByID
		for _, b := range call.Blocks {
			if call.adds() {
				t.Made = append(t.Made, b.ID)
			}
		}
		for _, id := range call.IDs {
			if call.Verb == verbMove && start.has(id) {
				t.Homes[id] = place{start[id].parent.ID, start[id].at}
			}
		}
	}
	maps.Copy(t.Homes, in.Trail.Homes)
	return t
}

// retreat returns the steps that take the trail's new blocks out of the page again.
// written is that page as the job has left it, and live as it is. A block stays if someone
// has changed it, or if it may replace one that is deleted: pending has the deletes still to come.
func (t trail) retreat(written, live []*mdx.Block, pending []step) []step {
	r := retreat{trail: t, made: setOf(t.Made), page: indexOf(mdx.Clone(written)), live: indexOf(live)}
	for _, id := range t.Made {
		b := r.page[id]
		if b.Block == nil || !untouched(b.Block, r.live[id].Block) {
			continue
		}
		originalStays := !t.Deleted || slices.ContainsFunc(pending, func(s step) bool { return s.deletes() && s.Parent == b.parent.ID })
		if originalStays && !r.made[b.parent.ID] {
			r.takeOut(b)
		}
	}
	r.sendGuestsHome()
	ops, err := blockapi.Plan(written, r.page[""].Children)
	if err != nil {
		return nil
	}
	if _, err := blockapi.Apply(live, ops); err != nil {
		return nil // Others have rearranged too much.
	}
	return batch(ops)
}

type retreat struct {
	trail
	made       map[string]bool
	page, live index
	// guests are the old blocks inside the new ones that are taken out.
	guests []*mdx.Block
}

// takeOut removes a new block, unless an old one inside it has nowhere to go.
func (r *retreat) takeOut(b position) {
	guests := r.oldBlocksIn(b.Block)
	for _, guest := range guests {
		if home, moved := r.Homes[guest.ID]; !moved || !r.page.has(home.Parent) || r.made[home.Parent] {
			return
		}
	}
	r.guests = append(r.guests, guests...)
	b.parent.Children = slices.DeleteFunc(b.parent.Children, func(sibling *mdx.Block) bool { return sibling == b.Block })
}

func (r *retreat) oldBlocksIn(b *mdx.Block) (old []*mdx.Block) {
	for _, child := range b.Children {
		if r.made[child.ID] {
			old = append(old, r.oldBlocksIn(child)...)
		} else {
			old = append(old, child)
		}
	}
	return old
}

func (r *retreat) sendGuestsHome() {
	slices.SortFunc(r.guests, func(a, b *mdx.Block) int { return cmp.Compare(r.Homes[a.ID].At, r.Homes[b.ID].At) })
	for _, guest := range r.guests {
		home := r.Homes[guest.ID]
		parent := r.page[home.Parent]
		parent.Children = slices.Insert(parent.Children, min(home.At, len(parent.Children)), guest)
	}
}
