package target

import (
	"slices"

	"lx/internal/base/plural"
	"lx/kb/publish"
	"lx/mdx"
	"lx/mdx/blockapi"
)

// sighting is what one read of a page shows of an intent's writes. They are
// looked for by id, so that neither the service's defaults nor what others have
// changed meanwhile can pass for a write that has not arrived.
type sighting struct {
	// live is the page. Where the service has stored a block of ours in its own
	// way, live has it as it was sent, and stored has it as it is.
	live   []*mdx.Block
	stored map[string]*mdx.Block
	// shown has the parts of the sent steps that the page shows.
	shown []step
	// confirmed says that it shows every step that the service has confirmed, and
	// arrived that it also shows the one whose reply is missing, if there is one.
	confirmed, arrived bool
	// behind says that it lacks a confirmed new block, and the last confirmed step.
	behind bool
	// unmoved has the blocks that are not where a sent move should have put them.
	unmoved []string
	// reworded counts our new blocks that have other words than were sent.
	reworded int

	blocks index
	start  map[string]*mdx.Block
	known  map[string]bool
	// deleting says that fillers may have been deleted again.
	deleting bool
}

// sight compares a page, or a part of it, with the intent. It takes live over.
func (in *intent) sight(live []*mdx.Block) *sighting {
	s := &sighting{live: live, stored: map[string]*mdx.Block{}, confirmed: true, arrived: true, blocks: indexOf(live)}
	s.known = in.identify(s.blocks)
	s.deleting = slices.ContainsFunc(in.sent(), step.deletes)
	s.recallEarlierWrites(in)
	lacksBlock := false
	for i, call := range in.sent() {
		isConfirmed := i < in.Progress.Done
		part, whole := s.find(call, isConfirmed)
		if len(part.Blocks)+len(part.IDs) > 0 {
			s.shown = append(s.shown, part)
		}
		s.arrived = s.arrived && whole
		if isConfirmed {
			s.confirmed = s.confirmed && whole
			lacksBlock = lacksBlock || call.adds() && len(part.Blocks) == 0
			s.behind = lacksBlock && len(part.Blocks)+len(part.IDs) == 0
		}
	}
	return s
}

// recallEarlierWrites treats the blocks that earlier intents of the job have made as this one's own.
func (s *sighting) recallEarlierWrites(in *intent) {
	made, updated := setOf(in.Trail.Made), map[string]verb{}
	for _, call := range in.sent() {
		if call.updates() {
			for _, b := range call.Blocks {
				updated[b.ID] = call.Verb
			}
		}
	}
	s.start = make(map[string]*mdx.Block, len(updated))
	for _, was := range in.Start {
		if updated[was.ID] != "" {
			s.start[was.ID] = was.Block
		}
		b := s.blocks[was.ID].Block
		switch isOurs := made[was.ID] || was.FileID != "" && b != nil && b.FileID != was.FileID; {
		case b == nil || !isOurs || updated[was.ID] == verbRestyle:
		case updated[was.ID] == verbUpdate:
			s.accept(b, was.Block, b.Text)
		default:
			s.accept(b, was.Block, was.Text)
		}
	}
}

// accept puts the attributes of sent in a live block, and text too if it has the same words.
func (s *sighting) accept(b, sent *mdx.Block, text mdx.Text) {
	stored := *b
	b.Attrs, b.ColumnWidths, b.Assignees, b.Done = sent.Attrs, sent.ColumnWidths, sent.Assignees, stored.Done
	if b.Type == mdx.Table || b.Type == mdx.ColumnList && len(b.Children) != sent.Columns {
		b.Rows, b.Columns = stored.Rows, stored.Columns // Only a person reshapes one.
	}
	if sameWords(b.Text, text) {
		b.Text = text
	}
	if s.stored[b.ID] == nil && !sameOwn(b, &stored) {
		s.stored[b.ID] = new(stored)
	}
}

// find returns the part of a step that the page shows.
func (s *sighting) find(call step, isConfirmed bool) (part step, whole bool) {
	part = step{Verb: call.Verb, Parent: call.Parent, After: call.After}
	switch {
	case call.adds():
		if s.hasAll(call) {
			return call, true
		}
		part.Blocks = blockapi.Flatten("", s.storedPart(treeOf(call.Blocks)))
		return part, false
	case call.updates():
		part.Blocks = slices.DeleteFunc(slices.Clone(call.Blocks), func(b blockapi.Flat) bool { return !s.hasUpdate(call.Verb, b.Block, isConfirmed) })
	case call.deletes():
		part.IDs = slices.DeleteFunc(slices.Clone(call.IDs), s.blocks.has)
	case s.hasMove(call):
		part.IDs = call.IDs
	case s.blocks.has(call.After):
		s.unmoved = append(s.unmoved, call.IDs...)
	}
	return part, len(part.Blocks) == len(call.Blocks) && len(part.IDs) == len(call.IDs)
}

// hasAll reports whether the blocks of a create are there with their text, and accepts them as they are.
func (s *sighting) hasAll(call step) bool {
	all := true
	for _, sent := range call.Blocks {
		b := s.blocks[sent.ID].Block
		if b == nil {
			all = all && s.deleting && isFiller(sent.Block)
			continue
		}
		s.accept(b, sent.Block, sent.Text)
		if lostText(sent.Block, b) {
			all = false
		} else if len(sent.Text) > 0 && !sameWords(b.Text, sent.Text) {
			s.reworded++
		}
	}
	return all
}

// note tells the user of new blocks that do not read as they were sent.
func (s *sighting) note() string {
	if s.reworded == 0 {
		return ""
	}
	return plural.Count(s.reworded, "new block reads", "new blocks read") + " back with other text than was sent, which 'git show' has"
}

// lostText reports whether a new block was stored empty, or without an inline that the service alone understands.
func lostText(sent, live *mdx.Block) bool {
	return publish.IsBlank([]byte(live.Text.String())) && !publish.IsBlank([]byte(sent.Text.String())) || len(unknownInlines(live)) < len(unknownInlines(sent))
}

// storedPart cuts copies of new blocks down to what the page has of them.
func (s *sighting) storedPart(sent []*mdx.Block) (part []*mdx.Block) {
	for _, b := range sent {
		live := s.blocks[b.ID].Block
		if live == nil {
			continue
		}
		if lostText(b, live) {
			b.Text = live.Text
		}
		children := s.storedPart(b.Children)
		isLayout := b.Type == mdx.Table || b.Type == mdx.ColumnList
		if !isLayout && (len(children) > 0 || !b.Type.NeedsChildren()) {
			b.Children = children
		}
		part = append(part, b)
	}
	return part
}

func (s *sighting) hasUpdate(kind verb, sent *mdx.Block, isConfirmed bool) bool {
	b, was := s.blocks[sent.ID].Block, s.start[sent.ID]
	if b == nil || was == nil {
		return false
	}
	wanted := *was
	wanted.Text, wanted.Done = sent.Text, sent.Done
	if kind == verbRestyle {
		wanted.Attrs = sent.Attrs
	}
	// The service may give a fence whose language was taken away the same default again.
	hasChanged := !sameOwn(b, was) || was.Language != "" && wanted.Language == ""
	// With no reply, only new words prove that the change is ours: a change of style may be a colleague's.
	isOurs := isConfirmed || kind == verbUpdate && !sameWords(was.Text, wanted.Text)
	if isOurs && hasChanged && b.Done == wanted.Done && sameWords(b.Text, wanted.Text) {
		s.accept(b, &wanted, wanted.Text)
	}
	return sameOwn(b, &wanted)
}

// hasMove passes over the blocks that others have put in between.
func (s *sighting) hasMove(call step) bool {
	after := call.After
	for _, id := range call.IDs {
		b := s.blocks[id]
		if b.Block == nil || b.parent.ID != call.Parent {
			return false
		}
		if s.previous(b) != after {
			return false
		}
		after = id
	}
	return true
}

// previous returns the id of the nearest sibling before a block that others have not added.
func (s *sighting) previous(b position) string {
	for _, sibling := range slices.Backward(b.parent.Children[:b.at]) {
		if s.known[sibling.ID] {
			return sibling.ID
		}
	}
	return ""
}

// hasStrayed reports whether a block stands neither where a move was to put it, nor where it was before.
func (s *sighting) hasStrayed(id string, written index) bool {
	was, is := written[id], s.blocks[id]
	return slices.Contains(s.unmoved, id) && was.Block != nil && is.Block != nil && (was.parent.ID != is.parent.ID || s.previous(was) != s.previous(is))
}

// written returns the page as the shown writes alone have left it.
func (s *sighting) written(in *intent) []*mdx.Block {
	page := treeOf(in.Start)
	if after, err := simulate(page, s.shown); err == nil {
		return after
	}
	for _, call := range s.shown { // One of them builds on a write that is not shown.
		if after, err := simulate(page, []step{call}); err == nil {
			page = after
		}
	}
	return page
}

// asStored gives the blocks of a page the values that the service has chosen for them.
func (s *sighting) asStored(page []*mdx.Block) []*mdx.Block {
	if s == nil || len(s.stored) == 0 {
		return page
	}
	page = slices.Clone(page)
	for i, b := range page {
		stored, children := s.stored[b.ID], s.asStored(b.Children)
		if stored == nil && slices.Equal(children, b.Children) {
			continue
		}
		page[i] = new(*b)
		page[i].Children = children
		if stored != nil {
			page[i].Attrs, page[i].Assignees, page[i].Done = stored.Attrs, stored.Assignees, b.Done
		}
		if stored != nil && sameWords(stored.Text, b.Text) {
			page[i].Text = stored.Text
		}
	}
	return page
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
