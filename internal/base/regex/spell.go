package regex

import (
	"slices"
	"unicode/utf8"
)

// spelledInBytes returns t with each character beyond ASCII written as its
// bytes, if that means the same and pays. A list of thousands of Chinese words
// would otherwise give the DFA a column for each of their characters.
func spelledInBytes(t *tree) *tree {
	const manySets = 128
	if least, _ := t.root.width(); len(t.sets) < manySets || least == 0 || t.root.contains(needsCharacters) {
		return t
	}
	spelled := *t
	spelled.options.Bytes = true
	spelled.sets = slices.DeleteFunc(slices.Clone(t.sets), func(s *charSet) bool { return !s.onlyASCII() })
	var byByte [256]*node
	var spell func(n *node) *node
	spell = func(n *node) *node {
		if n.kind != nodeChar {
			return n.withSubs(spell)
		} else if n.set.onlyASCII() {
			return n
		}
		var parts []*node
		for _, b := range utf8.AppendRune(nil, n.set.ranges[0].lo) {
			if byByte[b] == nil {
				set := &charSet{ranges: []runeRange{{byteChar(int(b)), byteChar(int(b))}}}
				byByte[b], spelled.sets = &node{kind: nodeChar, set: set, literal: true}, append(spelled.sets, set)
			}
			parts = append(parts, byByte[b])
		}
		return concat(parts...)
	}
	spelled.root = spell(t.root)
	return &spelled
}

func needsCharacters(n *node) bool {
	if n.kind != nodeChar {
		return n.kind >= nodeBackref || n.kind == nodeAssert && n.assert > atLineEnd
	}
	s := n.set
	single := n.literal && len(s.ranges) == 1 && utf8.ValidRune(s.ranges[0].lo)
	return !single && !s.onlyASCII()
}

// withSubs returns a copy of n with its subs changed. Rows within a row are flattened.
func (n *node) withSubs(change func(*node) *node) *node {
	changed := *n
	changed.subs = make([]*node, 0, len(n.subs))
	for _, sub := range n.subs {
		if sub = change(sub); n.kind == nodeConcat {
			changed.subs = append(changed.subs, sub.parts()...)
		} else {
			changed.subs = append(changed.subs, sub)
		}
	}
	return &changed
}
