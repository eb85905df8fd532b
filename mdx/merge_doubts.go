package mdx

// doubt is an edit that breaks the invariant of [Merge].
type doubt struct {
	editor side
	// at is the outermost block that the edit relies on and that the other side
	// does not surely have; or a new block that has lost its place between others.
	at *entity
}

// doubts checks each edit that only one side made against the other side's version.
func (m *merger) doubts() []doubt {
	if m.root.base.deep == m.root.ours.deep || m.root.base.deep == m.root.theirs.deep {
		return nil
	}
	var list []doubt
	for _, editor := range []side{ourSide, theirSide} {
		w := newWitness(m, editor.other())
		seen := map[*entity]bool{nil: true}
		note := func(at *entity) {
			if !seen[at] {
				seen[at] = true
				list = append(list, doubt{editor, at})
			}
		}
		for _, e := range m.entities {
			if e.editedOnlyBy(editor) {
				note(w.doubted(e))
			}
		}
		for n := range m.root.on(editor).walk {
			w.checkArrivals(n, note)
			w.checkOrder(n, note)
		}
	}
	return list
}

// editedOnlyBy reports whether one side changed or deleted a block, or took it
// from its parent, and the other side has it without that edit.
func (e *entity) editedOnlyBy(s side) bool {
	mine, other := e.on(s), e.on(s.other())
	switch {
	case e.base == nil:
		return false
	case mine == nil:
		return other != nil
	case other == nil:
		return mine.deep != e.base.deep
	}
	return mine.own != e.base.own && mine.own != other.own || parentOf(mine) != parentOf(e.base) && parentOf(mine) != parentOf(other)
}

// checkArrivals checks the place of each block that the editor added to a parent or brought there.
func (w *witness) checkArrivals(parent *node, note func(*entity)) {
	e := parent.entity
	if e.base == nil || e.on(w.side) == nil || parent.deep == e.base.deep {
		return
	}
	var before *entity
	var arrivals []*entity
	check := func(after *entity) {
		if len(arrivals) == 0 {
			return
		}
		if outer := w.doubted(e); outer != nil {
			note(outer)
		} else if !parent.isLine() && !w.hasGap(before, after) {
			for _, k := range arrivals {
				note(k)
			}
		}
		arrivals = nil
	}
	for _, kid := range parent.kids {
		if k := kid.entity; parentOf(k.base) == e {
			check(k)
			before = k
		} else if parentOf(k.on(w.side)) != e {
			arrivals = append(arrivals, k)
		}
	}
	check(nil)
}

// checkOrder checks each child that the editor has moved within its parent. A plain text
// takes its new place even if the other side has rewritten it, so only its context counts.
func (w *witness) checkOrder(parent *node, note func(*entity)) {
	e := parent.entity
	if e.base == nil || e.on(w.side) == nil || parent.deep == e.base.deep || parent.deep == e.on(w.side).deep {
		return
	}
	steady := steadyKids(e.base, parent, func(n *node) *node { return n.entity.base })
	for i, kid := range parent.kids {
		if len(steady) > 0 && steady[0].b == i {
			steady = steady[1:]
		} else if parentOf(kid.entity.base) == e && kid.isRecord() {
			note(w.doubted(kid.entity))
		} else if parentOf(kid.entity.base) == e {
			note(w.doubted(e))
		}
	}
}

// hasGap reports whether the witness's side still has the place between two
// children of one parent. Nil stands for the parent's start or end.
func (w *witness) hasGap(before, after *entity) bool {
	if before == nil {
		return true
	}
	n := before.on(w.side)
	if n != nil && parentOf(n) != parentOf(before.base) {
		return false
	}
	f := w.family(before.base.parent)
	if f.isRepeated(before.base) && (after != nil && f.isRepeated(after.base) || f.needsLabel(before.base)) {
		return n != nil && f.samePlace(before.base, n)
	}
	// Text between two deleted blocks is likely to be part of what was deleted. A section or a row stands alone.
	alone := before.base.isSection() || before.base.isLine() || before.base.Type.isItem()
	return n != nil || after == nil || after.on(w.side) != nil || alone || after.base.isSection()
}
