package mdx

import (
	"cmp"

	"lx/mdx/internal/lists"
)

// Resolve is [MergeText] with one side winning each conflict. A winning edit
// that has no sure place on the other side brings its context back with it, and
// never goes to a block that only looks the same. Conflicts over a table's shape
// or the order of blocks remain.
func Resolve(base, ours, theirs []byte, oursWin bool) ([]byte, []Conflict) {
	return mergeText(base, ours, theirs, func(m *merger) []doubt {
		m.favour(side(oursWin))
		return nil
	})
}

func (m *merger) favour(winner side) {
	var misplaced []*entity
	doubts := m.doubts()
	// The loser's come first: what they doubt of the winner's is no longer the block of the base.
	for _, editor := range []side{winner.other(), winner} {
		for _, d := range lists.Filter(doubts, func(d doubt) bool { return d.editor == editor }) {
			if !m.separateDoubted(d, winner) {
				misplaced = append(misplaced, d.at)
			}
		}
	}
	m.separateBorrowed(winner.other())
	// The blocks that have just become new may be equal to ones that the other side added.
	m.unifyAdditions(m.root)
	for _, e := range m.entities {
		m.unifyAdditions(e)
	}
	for _, e := range misplaced {
		if e.base != nil || parentOf(cmp.Or(e.ours, e.theirs)).base != nil { // Else its context has become new with it.
			e.placeAs(winner)
		}
	}
	for _, e := range m.entities {
		e.favour(winner)
	}
	// What the loser put into a block that the winner deleted goes with it.
	for n := range m.root.on(winner.other()).walk {
		if e := n.entity; e != m.root && !e.settled && parentOf(n).isDropped(winner) && parentOf(n) != parentOf(e.base) {
			e.settle(e.on(winner))
		}
	}
}

// separateDoubted makes two blocks of a doubtful pair, so that the usual rules
// settle them. It reports false if only the block's place is in dispute.
func (m *merger) separateDoubted(d doubt, winner side) bool {
	e, other := d.at, d.editor.other()
	switch {
	case e.ours == nil && e.theirs == nil, e.changedByBoth() && (len(e.base.kids) == 0 || e.ours == nil || e.theirs == nil):
	case e.base == nil:
		return false
	case d.editor == winner && (e.on(winner) == nil || m.isOnlyMoved(e, other)):
		return false
	case parentOf(e.on(d.editor)) != parentOf(e.base) && e.on(other) != nil && e.on(other).deep == e.base.deep:
		return false
	case e.base.Type == TableCell:
		m.report(e, reshapedByBoth)
	case e.on(other) != nil:
		m.separate(e.on(other), other)
	}
	return true
}

// isOnlyMoved reports whether one side has a section, item or row under its old name, or a
// longer one, with no namesake beside it. To bring the winner's back as well would double it.
func (m *merger) isOnlyMoved(e *entity, s side) bool {
	name, now := e.base.titled(), e.on(s)
	hasName := func(n *node) bool { return n.titled() != nil && hasAllWords(n.titled().Text, name.Text) }
	if now == nil || name == nil || len(e.base.kids) == 0 || !hasName(now) || now.isLine() && len(now.kids) != len(e.base.kids) {
		return false
	}
	counts := m.matches[s].contents[name.own]
	return counts[0] == 1 && counts[1] <= 1 && !hasNamesake(now, hasName)
}

// separateBorrowed undoes the loser's pairs that would leave a hole: in a new
// row, or in what the loser deleted and the winner may bring back.
func (m *merger) separateBorrowed(loser side) {
	for _, n := range m.root.on(loser).descendants() {
		was := n.entity.base
		if was == nil {
			continue
		}
		inNewRow := n.fillsCell() && parentOf(n).base == nil
		fromDeleted := parentOf(was).on(loser) == nil
		if inNewRow || fromDeleted {
			m.separate(n, loser)
		}
	}
}

// settle keeps a block where n stands, or drops it if n is nil.
func (e *entity) settle(n *node) {
	e.settled, e.kept, e.parent = true, n != nil, parentOf(n)
}

func (e *entity) isDropped(winner side) bool {
	return e.settled && !e.kept || !e.settled && e.base != nil && e.on(winner) == nil
}

// placeAs keeps a block where the winner has it, or drops it if the winner has not.
func (e *entity) placeAs(winner side) {
	if e.on(winner) == nil {
		e.settle(nil)
		return
	}
	for n := range e.on(winner).walk {
		if n.entity == e || n.entity.on(winner.other()) == nil {
			n.entity.settle(n)
		}
	}
}

// favour settles what the two sides did to one block of the base.
func (e *entity) favour(s side) {
	if e.base == nil {
		return
	}
	winner, loser := e.on(s), e.on(s.other())
	if winner != nil && loser != nil && winner.own != e.base.own {
		e.base.own = loser.own // The loser's change now looks like none.
	}
	moved := winner != nil && parentOf(winner) != parentOf(e.base)
	switch {
	case e.settled:
	case winner == nil:
		e.settle(nil)
	case loser != nil:
		if moved {
			e.settle(winner)
		}
	case (moved || winner.deep != e.base.deep) && winner.Type != TableCell:
		e.placeAs(s)
	}
}

// changedByBoth reports whether each side changed or deleted the block itself, and not alike.
func (e *entity) changedByBoth() bool {
	if e.base == nil || e.ours != nil && e.theirs != nil && e.ours.own == e.theirs.own {
		return false
	}
	changed := func(n *node) bool { return n == nil || n.own != e.base.own }
	return changed(e.ours) && changed(e.theirs)
}
