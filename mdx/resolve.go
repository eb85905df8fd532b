package mdx

// Resolve is [MergeText] with one side winning where both changed a block, or
// one changed what the other deleted. Conflicts of other kinds remain.
func Resolve(base, ours, theirs []byte, oursWin bool) ([]byte, []Conflict) {
	return mergeText(base, ours, theirs, func(m *merger) {
		for _, e := range m.entities {
			if oursWin {
				e.favour(e.ours, e.theirs)
			} else {
				e.favour(e.theirs, e.ours)
			}
		}
	})
}

// favour makes the loser's change of a block look like no change.
func (e *entity) favour(winner, loser *node) {
	switch {
	case e.base == nil || winner != nil && winner.own == e.base.own:
	case loser != nil:
		e.base.own = loser.own
	case winner != nil && !winner.Type.isSlot():
		for _, n := range append(winner.descendants(), winner) {
			if k := n.entity; k.base != nil && (k.ours == nil || k.theirs == nil) {
				k.revived, k.weMoved = true, k.ours != nil
			}
		}
	}
}
