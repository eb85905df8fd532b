package mdx

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// Merge applies the changes between base and ours, both parsed from text, to
// theirs, the live tree. The result has the live ids and every live field that
// MDX does not show, no id on new blocks, and the lines of ours. It is nil if
// there are conflicts.
func Merge(base, ours, theirs []*Block) ([]*Block, []Conflict) {
	return newMerger(base, ours, theirs).merge()
}

// entity is one block through the three versions. Any of them may lack it.
type entity struct {
	base, ours, theirs *node

	kept       bool
	parent     *entity
	weMoved    bool // it is new in ours, or has a new place there
	theyMoved  bool
	revived    bool // one side deleted it, and the other has won
	conflicted bool
	merged     *Block
}

type merger struct {
	seed      maphash.Seed
	root      *entity
	entities  []*entity
	elements  map[Span]Span // live mentions and unknown elements, by how they read
	conflicts []Conflict
}

func newMerger(base, ours, theirs []*Block) *merger {
	m := &merger{seed: maphash.MakeSeed(), elements: map[Span]Span{}}
	m.root = &entity{base: newTree(m.seed, base), ours: newTree(m.seed, ours), theirs: newTree(m.seed, theirs), kept: true}
	m.root.base.entity, m.root.ours.entity, m.root.theirs.entity = m.root, m.root, m.root
	for _, n := range m.root.base.descendants() {
		m.add(n, &entity{base: n})
	}
	m.attach(m.root.ours, func(e *entity, n *node) { e.ours = n })
	m.attach(m.root.theirs, func(e *entity, n *node) { e.theirs = n })
	m.unifyAdditions(m.root)
	for _, e := range m.entities {
		m.unifyAdditions(e)
		if e.theirs != nil {
			m.noteElements(e.theirs.Text)
		}
	}
	return m
}

func (m *merger) add(n *node, e *entity) {
	n.entity, m.entities = e, append(m.entities, e)
}

// attach ties the nodes of one side to the entities of the base, or to new ones.
func (m *merger) attach(side *node, set func(*entity, *node)) {
	match(m.seed, m.root.base, side)
	for _, n := range side.descendants() {
		if n.free() {
			m.add(n, &entity{})
		} else {
			n.entity = n.twin.entity
		}
		set(n.entity, n)
	}
}

// unifyAdditions takes equal children that both sides added at one place as one.
// They are later in m.entities than e, so their own children follow in turn.
func (m *merger) unifyAdditions(e *entity) {
	if e.ours == nil || e.theirs == nil {
		return
	}
	type addition struct {
		after *entity
		deep  uint64
	}
	eachAddition := func(parent *node, visit func(addition, *node)) {
		var after *entity
		for _, kid := range parent.kids {
			if k := kid.entity; k.base == nil {
				visit(addition{after, kid.deep}, kid)
			} else if k.ours != nil && k.theirs != nil {
				after = k
			}
		}
	}
	waiting := map[addition][]*node{}
	eachAddition(e.theirs, func(a addition, n *node) { waiting[a] = append(waiting[a], n) })
	eachAddition(e.ours, func(a addition, n *node) {
		if same := waiting[a]; len(same) > 0 {
			same[0].entity.theirs = nil
			same[0].entity, n.entity.theirs, waiting[a] = n.entity, same[0], same[1:]
		}
	})
}

func (m *merger) merge() ([]*Block, []Conflict) {
	for _, e := range m.entities {
		m.decide(e)
	}
	page := m.build(m.root).Children
	for _, e := range m.entities {
		if e.kept && e.merged == nil {
			m.reportHomeless(e)
		}
	}
	if len(m.conflicts) > 0 {
		slices.SortStableFunc(m.conflicts, func(a, b Conflict) int { return a.Line - b.Line })
		return nil, m.conflicts
	}
	return page, nil
}

func parentOf(n *node) *entity {
	if n == nil {
		return nil
	}
	return n.parent.entity
}

// decide settles whether a block stays, and under which parent.
func (m *merger) decide(e *entity) {
	was, ours, theirs := parentOf(e.base), parentOf(e.ours), parentOf(e.theirs)
	if e.revived {
		e.kept, e.parent = true, cmp.Or(ours, theirs)
		return
	}
	if e.base != nil && (e.ours == nil || e.theirs == nil) {
		for _, n := range []*node{e.ours, e.theirs} {
			if n != nil && (n.own != e.base.own || parentOf(n) != was) {
				m.reportDeleted(e)
			}
		}
		return
	}
	e.kept, e.parent = ours != nil || theirs != nil, theirs
	if ours != was {
		e.parent = ours
	}
	if ours != was && theirs != was && ours != theirs {
		m.report(e, "moved on both sides")
	}
	if e.base != nil && e.ours.own != e.base.own && e.theirs.own != e.base.own && e.ours.own != e.theirs.own {
		m.report(e, "changed on both sides")
	}
}

func (m *merger) build(e *entity) *Block {
	b := m.ownFields(e)
	e.merged, b.Children = b, nil
	children := m.order(e)
	for _, child := range children {
		b.Children = append(b.Children, m.build(child))
	}
	wasEmpty := e.theirs != nil && len(e.theirs.Children) == 0
	switch {
	case b.Type.hasSlots():
		m.fitSlots(e, children)
	case wasEmpty && Equal([]*Block{b}, []*Block{e.theirs.Block}):
		b.Children = nil // the empty paragraph that it reads as is not there
	case len(b.Children) == 0:
		b.Children = b.shownChildren()
	}
	return b
}

// order lists the children of e: theirs as they stand, with each that we added
// or moved after the block that it follows in ours.
func (m *merger) order(e *entity) []*entity {
	ours, theirs := e.members(e.ours), e.members(e.theirs)
	if len(ours) == 0 || len(theirs) == 0 {
		return append(ours, theirs...)
	}
	e.markMoved(e.ours, func(k *entity) { k.weMoved = true })
	e.markMoved(e.theirs, func(k *entity) { k.theyMoved = true })
	m.checkMoves(e, ours, theirs)

	following := map[*entity][]*entity{}
	var anchor *entity
	for _, k := range ours {
		if k.placedByUs() {
			following[anchor] = append(following[anchor], k)
		} else {
			anchor = k
		}
	}
	var list []*entity
	pending := following[nil]
	for _, k := range theirs {
		switch {
		case k.placedByUs():
		case parentOf(k.ours) != e: // what they added comes before what we did
			list = append(list, k)
		default:
			list, pending = append(append(list, pending...), k), following[k]
		}
	}
	return append(list, pending...)
}

func (e *entity) placedByUs() bool {
	return e.weMoved && (!e.theyMoved || parentOf(e.theirs) != e.parent)
}

// members lists the children that e has on one side and keeps.
func (e *entity) members(side *node) []*entity {
	if side == nil {
		return nil
	}
	return filtered(side.kidEntities(), func(k *entity) bool { return k.kept && k.parent == e })
}

func (n *node) kidEntities() []*entity {
	return mapped(n.kids, func(kid *node) *entity { return kid.entity })
}

// markMoved marks the members that one side added or took out of their order.
func (e *entity) markMoved(side *node, mark func(*entity)) {
	steady := steadyKids(e.base, side, func(n *node) *node { return n.entity.base })
	for i, kid := range side.kids {
		if len(steady) > 0 && steady[0].b == i {
			steady = steady[1:]
		} else if kid.entity.parent == e {
			mark(kid.entity)
		}
	}
}

// checkMoves reports the blocks that both sides moved, to different places.
func (m *merger) checkMoves(e *entity, ours, theirs []*entity) {
	places := func(list []*entity) map[*entity]*entity {
		after := map[*entity]*entity{}
		var last *entity
		for _, k := range list {
			if !k.weMoved && !k.theyMoved {
				last = k
			} else if k.base != nil && k.weMoved && k.theyMoved {
				after[k] = last
			}
		}
		return after
	}
	ourPlaces, theirPlaces := places(ours), places(theirs)
	for _, k := range ours {
		if parentOf(k.theirs) == e && ourPlaces[k] != theirPlaces[k] {
			m.report(k, "moved on both sides")
		}
	}
}

// fitSlots checks the merged cells or columns, which only one side may rearrange.
func (m *merger) fitSlots(e *entity, slots []*entity) {
	if e.ours == nil || e.theirs == nil || e.base == nil {
		return
	}
	base, ours, theirs := e.base.kidEntities(), e.ours.kidEntities(), e.theirs.kidEntities()
	switch {
	case slices.Equal(ours, base) || slices.Equal(ours, theirs):
	case !slices.Equal(theirs, base):
		m.report(e, "reshaped on both sides")
	case e.merged.Type == ColumnList:
		e.merged.Columns = len(slots)
	default:
		e.merged.ColumnWidths = movedWidths(e.theirs.Block, e.merged.Columns, slots)
	}
}

// movedWidths lets each column of a reshaped table keep its width.
func movedWidths(live *Block, columns int, cells []*entity) []float64 {
	if live.Columns <= 0 || len(live.ColumnWidths) != live.Columns || columns <= 0 || columns > len(cells) {
		return nil
	}
	widths := slices.Repeat(live.ColumnWidths[live.Columns-1:], columns)
	for i, cell := range cells {
		if cell.theirs != nil {
			widths[i%columns] = live.ColumnWidths[cell.theirs.index%live.Columns]
		}
	}
	return widths
}
