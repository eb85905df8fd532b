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
	return respell(t)
}

// withLoneBytes returns t so that a pattern such as \xa0 finds that byte within a longer character
// too, as in GNU's tools. One that must know what a character is, for a class or a word, stays as it is.
func withLoneBytes(t *tree) *tree {
	classifies := func(n *node) bool {
		if n.kind == nodeChar {
			return !n.literal && len(n.set.ranges)+len(n.set.tests) > 0
		}
		return n.kind == nodeAssert && n.assert > atLineEnd
	}
	if t.options.IgnoreCase || t.root.contains(classifies) {
		return t
	}
	return respell(t)
}

// respell returns t for a text that is read as bytes. Beyond ASCII, each of its sets must hold one character or all.
func respell(t *tree) *tree {
	s := speller{tree: *t, ranges: map[runeRange]*node{}}
	s.options.Bytes = true
	s.sets = slices.DeleteFunc(slices.Clone(t.sets), func(set *charSet) bool { return !set.onlyASCII() })
	s.root = s.spell(t.root)
	return &s.tree
}

type speller struct {
	tree
	ranges map[runeRange]*node // those made so far
}

func (s *speller) spell(n *node) *node {
	switch {
	case n.kind != nodeChar:
		return n.withSubs(s.spell)
	case n.set.onlyASCII():
		return n
	case n.set.negated:
		ascii, next := &charSet{ascii: n.set.ascii}, s.byteRange(0x80, 0xbf)
		s.sets = append(s.sets, ascii)
		return alternate( // the four lengths of a character in UTF-8
			&node{kind: nodeChar, set: ascii},
			concat(s.byteRange(0xc2, 0xdf), next),
			concat(s.byteRange(0xe0, 0xef), next, next),
			concat(s.byteRange(0xf0, 0xf4), next, next, next),
		)
	}
	var parts []*node
	for _, b := range appendChar(nil, n.set.ranges[0].lo) {
		parts = append(parts, s.byteRange(b, b))
	}
	return concat(parts...)
}

func (s *speller) byteRange(lo, hi byte) *node {
	span := runeRange{byteChar(int(lo)), byteChar(int(hi))}
	if s.ranges[span] == nil {
		set := &charSet{ranges: []runeRange{span}}
		s.ranges[span] = &node{kind: nodeChar, set: set, literal: lo == hi}
		s.sets = append(s.sets, set)
	}
	return s.ranges[span]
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
