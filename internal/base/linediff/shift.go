package linediff

// shifter moves changes where equal lines leave their place open: adding "b a" after
// an "a" is the same as adding "a b" before it. Only a change that adds or
// deletes, and not both, is moved.
type shifter struct {
	// sameOld and sameNew report whether two lines of that text are equal.
	sameOld, sameNew func(i, j int) bool
	// oldEnd is the line of the old text that no change may pass.
	oldEnd int
}

// shift joins each change to a neighbour if it can, and otherwise puts it as late as it can.
func (s shifter) shift(changes []Change) []Change {
	done := changes[:0]
	for i, c := range changes {
		for len(done) > 0 {
			previous := done[len(done)-1]
			raised := s.move(c, -1, c.Old.Start-previous.Old.End)
			if raised.Old.Start > previous.Old.End {
				break
			}
			c = Change{Old: Span{previous.Old.Start, raised.Old.End}, New: Span{previous.New.Start, raised.New.End}}
			done = done[:len(done)-1]
		}
		limit := s.oldEnd
		if i+1 < len(changes) {
			limit = changes[i+1].Old.Start
		}
		// If it reaches the next change, the next round joins them.
		done = append(done, s.move(c, 1, limit-c.Old.End))
	}
	return done
}

// move shifts c by step, which is 1 or -1, as often as it can up to room times.
func (s shifter) move(c Change, step, room int) Change {
	if c.Old.Len() > 0 && c.New.Len() > 0 {
		return c
	}
	for range room {
		span, same := c.Old, s.sameOld
		if span.Len() == 0 {
			span, same = c.New, s.sameNew
		}
		if step > 0 && !same(span.Start, span.End) || step < 0 && !same(span.Start-1, span.End-1) {
			break
		}
		c.Old = Span{c.Old.Start + step, c.Old.End + step}
		c.New = Span{c.New.Start + step, c.New.End + step}
	}
	return c
}
