package regex

import "slices"

type nodeKind uint8

const (
	nodeChar      nodeKind = iota // one character of set
	nodeConcat                    // subs in a row; with none, the empty string
	nodeAlternate                 // any of subs; with none, nothing
	nodeRepeat                    // subs[0], from min to max times
	nodeGroup                     // subs[0], captured as group index
	nodeAssert                    // the empty string, where assert holds
	nodeBackref                   // the text of group index
	nodeCall                      // the pattern of group index
	nodeAhead                     // (?=subs[0])
	nodeBehind                    // (?<=subs[0])
	nodeAtomic                    // (?>subs[0])
	nodeKeep                      // \K
	nodeSkip                      // (*SKIP)
	nodeResume                    // \G
)

// unbounded is the max of a repeat with no upper limit.
const unbounded = -1

// node is a part of a parsed pattern.
type node struct {
	kind                  nodeKind
	assert                assertion
	lazy, negated, folded bool
	min, max, index       int
	set                   *charSet
	subs                  []*node
	// literal marks a nodeChar that is shared by every use of its character, so
	// that two are either the same node or have no member in common.
	literal bool
}

func concat(subs ...*node) *node {
	if len(subs) == 1 {
		return subs[0]
	}
	return &node{kind: nodeConcat, subs: subs}
}

func asserting(a assertion) *node { return &node{kind: nodeAssert, assert: a} }

func wrap(kind nodeKind, sub *node) *node { return &node{kind: kind, subs: []*node{sub}} }

func repeat(sub *node, least, most int) *node {
	return &node{kind: nodeRepeat, subs: []*node{sub}, min: least, max: most}
}

func alternate(subs ...*node) *node {
	if len(subs) == 1 {
		return subs[0]
	}
	return &node{kind: nodeAlternate, subs: subs}
}

// parts returns n as a row of nodes.
func (n *node) parts() []*node {
	if n.kind == nodeConcat {
		return n.subs
	}
	return []*node{n}
}

// contains reports whether n or any node under it passes test.
func (n *node) contains(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.subs, func(sub *node) bool { return sub.contains(test) })
}

// width returns the least and the most characters that n matches.
func (n *node) width() (least, most int) {
	switch n.kind {
	case nodeChar:
		return 1, 1
	case nodeBackref, nodeCall:
		return 0, maxProgram
	case nodeGroup, nodeAtomic:
		return n.subs[0].width()
	case nodeRepeat:
		least, most = n.subs[0].width()
		times := n.max
		if times == unbounded {
			times = maxProgram
		}
		return min(least*n.min, maxProgram), min(most*times, maxProgram)
	case nodeConcat:
		for _, sub := range n.subs {
			lo, hi := sub.width()
			least, most = least+lo, most+hi
		}
	case nodeAlternate:
		least = maxProgram
		for _, sub := range n.subs {
			lo, hi := sub.width()
			least, most = min(least, lo), max(most, hi)
		}
	}
	return least, most
}

// assertion is a condition on the characters either side of a position.
type assertion uint8

const (
	atTextStart assertion = iota
	atTextEnd
	atLineStart
	atLineEnd
	atWordBoundary
	atNoWordBoundary
	atWordStart
	atWordEnd
	atNoWordBefore
	atNoWordAfter
)

// side is what an assertion can know about the character on one side.
type side uint8

const (
	sideEdge side = iota
	sideTerminator
	sideReturn
	sideWord
	sideOther
	sideCount
)

func (a assertion) holds(before, after side) bool {
	switch a {
	case atTextStart:
		return before == sideEdge
	case atTextEnd:
		return after == sideEdge
	case atLineStart:
		return before <= sideTerminator
	case atLineEnd:
		return after <= sideTerminator && before != sideReturn || after == sideReturn || after == sideEdge
	case atWordBoundary:
		return (before == sideWord) != (after == sideWord)
	case atNoWordBoundary:
		return (before == sideWord) == (after == sideWord)
	case atWordStart:
		return before != sideWord && after == sideWord
	case atWordEnd:
		return before == sideWord && after != sideWord
	case atNoWordBefore:
		return before != sideWord
	}
	return after != sideWord
}
