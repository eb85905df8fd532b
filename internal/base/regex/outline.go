package regex

import (
	"slices"
	"unicode/utf8"
)

// Bounds that keep outlines cheap to make and to scan for.
const (
	maxShapes     = 64
	maxProduct    = 16
	maxShapeBytes = 64
	maxSpelled    = 4 // characters beyond ASCII that a set may have and still be spelled out
)

// shape is a string in which each byte may be any of a set.
type shape []byteSet

// clue says that one of its shapes occurs. With an empty shape it says nothing.
type clue []shape

// outline is what is known about every match of a node.
type outline struct {
	// whole says that each match fits a shape of prefix, which is also suffix, from end to end.
	whole          bool
	prefix, suffix clue
	// inner holds what else occurs in a match, or in the text that it looks around at.
	inner []clue
}

func unknownOutline() outline     { return outline{prefix: clue{nil}, suffix: clue{nil}} }
func wholeOutline(c clue) outline { return outline{whole: true, prefix: c, suffix: c} }

// clues returns all that the outline requires of a match.
func (o outline) clues() []clue {
	if o.whole {
		return append([]clue{o.prefix}, o.inner...)
	}
	return append([]clue{o.prefix, o.suffix}, o.inner...)
}

func outlineOf(n *node) outline {
	switch n.kind {
	case nodeChar:
		return outlineOfSet(n.set)
	case nodeConcat:
		return outlineOfRow(n.subs)
	case nodeAlternate:
		return outlineOfChoice(n.subs)
	case nodeRepeat:
		return outlineOfRepeat(n)
	case nodeGroup, nodeAtomic:
		return outlineOf(n.subs[0])
	case nodeBackref, nodeCall:
		return unknownOutline()
	}
	empty := wholeOutline(clue{nil})
	if (n.kind == nodeAhead || n.kind == nodeBehind) && !n.negated {
		empty.inner = outlineOf(n.subs[0]).clues()
	}
	return empty
}

func outlineOfSet(set *charSet) outline {
	wide := 0
	for _, span := range set.ranges {
		wide += int(span.hi-span.lo) + 1
	}
	if set.negated || len(set.tests) > 0 || wide > maxSpelled || set.folded && wide > 0 {
		edge := clue{shape{set.edgeBytes()}}
		return outline{prefix: edge, suffix: edge}
	}
	var spelled clue
	if set.ascii != (byteSet{}) || wide == 0 {
		spelled = clue{shape{set.ascii}}
	}
	for _, span := range set.ranges {
		for r := span.lo; r <= span.hi; r++ {
			if !utf8.ValidRune(r) {
				return unknownOutline()
			}
			spelled = append(spelled, shapeOf(string(r)))
		}
	}
	return wholeOutline(spelled)
}

func shapeOf(text string) shape {
	s := make(shape, len(text))
	for i := range s {
		s[i].add(text[i])
	}
	return s
}

func outlineOfRow(row []*node) outline {
	known := wholeOutline(clue{nil})
	for _, n := range row {
		known = known.then(outlineOf(n))
	}
	return known
}

// then returns the outline of o followed by next. It uses up o.
func (o outline) then(next outline) outline {
	seam, joined := o.suffix.followedBy(next.prefix)
	result := outline{prefix: o.prefix, suffix: next.suffix, inner: append(o.inner, next.inner...)}
	switch {
	case !joined:
		result.inner = append(result.inner, o.suffix, next.prefix)
	case o.whole && next.whole:
		result.whole, result.prefix, result.suffix = true, seam, seam
	case o.whole:
		result.prefix = seam
	case next.whole:
		result.suffix = seam
	default:
		result.inner = append(result.inner, seam)
	}
	return result
}

// followedBy returns each shape of c joined to each of next, unless that is too much.
func (c clue) followedBy(next clue) (clue, bool) {
	if len(c)*len(next) > max(maxProduct, len(c), len(next)) {
		return nil, false
	}
	joined := make(clue, 0, len(c)*len(next))
	for _, head := range c {
		for _, tail := range next {
			if len(head)+len(tail) > maxShapeBytes {
				return nil, false
			}
			joined = append(joined, slices.Concat(head, tail))
		}
	}
	return joined, true
}

func outlineOfChoice(branches []*node) outline {
	if len(branches) == 0 || len(branches) > maxShapes {
		return unknownOutline()
	}
	known := outline{whole: true}
	var best clue
	for _, branch := range branches {
		o := outlineOf(branch)
		known.whole = known.whole && o.whole
		known.prefix, known.suffix = append(known.prefix, o.prefix...), append(known.suffix, o.suffix...)
		best = append(best, rarest(o.clues())...)
	}
	if max(len(known.prefix), len(known.suffix), len(best)) > maxShapes {
		return unknownOutline()
	}
	if !known.whole {
		known.inner = []clue{best}
	}
	return known
}

func outlineOfRepeat(n *node) outline {
	const maxCopies = 8
	once := outlineOf(n.subs[0])
	switch {
	case n.min == 0 && n.max == 1 && once.whole:
		return wholeOutline(append(clue{nil}, once.prefix...))
	case n.min == 0:
		return unknownOutline()
	}
	known, copies := once, min(n.min, maxCopies)
	once.inner = nil
	for range copies - 1 {
		known = known.then(once)
	}
	known.whole = known.whole && n.max == copies
	return known
}

// rarest returns the clue that text is least likely to meet by chance.
func rarest(clues []clue) clue {
	best, least := clues[0], clues[0].odds()
	for _, c := range clues[1:] {
		if odds := c.odds(); odds < least {
			best, least = c, odds
		}
	}
	return best
}

// odds estimates the share of positions in a text at which the clue is met.
func (c clue) odds() float64 {
	sum := 0.0
	for _, s := range c {
		product := 1.0
		for i := range s {
			product *= s[i].odds()
		}
		sum += product
	}
	return sum
}
