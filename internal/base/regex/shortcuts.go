package regex

import (
	"slices"
	"unicode/utf8"
)

// shortcuts is what lets a search pass over text without running the program.
type shortcuts struct {
	clues []clue
	// required finds bytes that every match holds, and opening bytes that every
	// match begins with. They can be the same scanner, and either can be nil.
	required, opening *scanner
	// exact says that whatever required finds is a match.
	exact bool
	// starts holds the bytes at which a match can begin, and inside all that one can hold.
	starts, inside byteSet
	// maxWidth is the most characters in a match; maxProgram or more means no limit.
	maxWidth int
	// lookBehind is the most bytes before a match at which a clue can begin.
	lookBehind int
}

// prepare must come before any use of the shortcuts.
func (p *program) prepare() { p.found.Do(func() { p.shortcuts = findShortcuts(p, p.written) }) }

func findShortcuts(p *program, root *node) shortcuts {
	known := outlineOf(root)
	s := shortcuts{clues: known.clues(), opening: newScanner(known.prefix)}
	_, s.maxWidth = root.width()
	s.lookBehind = utf8.UTFMax * charsBehind(root)
	if addStarts(&s.starts, root) {
		s.starts = allBytes()
	}
	for _, set := range p.sets {
		edge := set.edgeBytes()
		s.inside.addAll(&edge)
	}
	// An opening that is rare enough saves a second scan.
	const rareEnough = 1e-6
	s.required = s.opening
	if best := rarest(s.clues); best.odds() < known.prefix.odds() && (s.opening == nil || known.prefix.odds() > rareEnough) {
		s.required = newScanner(best)
	}
	s.exact = s.required != nil && known.whole && !p.asserts && !p.irregular
	return s
}

func charsBehind(n *node) (chars int) {
	if n.kind == nodeBehind {
		_, chars = n.subs[0].width()
	}
	for _, sub := range n.subs {
		chars += charsBehind(sub)
	}
	return chars
}

func (p *program) isAnchored(n *node) bool {
	switch n.kind {
	case nodeAssert:
		return n.assert == atTextStart || n.assert == atLineStart && p.options.Lines
	case nodeConcat, nodeGroup:
		return len(n.subs) > 0 && p.isAnchored(n.subs[0])
	case nodeAlternate:
		return !slices.ContainsFunc(n.subs, func(sub *node) bool { return !p.isAnchored(sub) })
	}
	return false
}

// nextStart returns the first position from pos on where a match may begin, or -1.
func (s *shortcuts) nextStart(text []byte, pos int) int {
	if s.opening != nil {
		return s.opening.find(text, pos)
	}
	for pos < len(text) && !s.starts.has(text[pos]) {
		pos++
	}
	return pos
}

func allBytes() byteSet { return byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)} }

// addStarts adds the bytes at which n can begin, and reports whether what follows
// n can supply others. The end of the text is always tried.
func addStarts(starts *byteSet, n *node) (empty bool) {
	switch n.kind {
	case nodeChar:
		edge := n.set.edgeBytes()
		starts.addAll(&edge)
		return false
	case nodeConcat:
		for _, sub := range n.subs {
			if !addStarts(starts, sub) {
				return false
			}
		}
	case nodeAlternate:
		for _, sub := range n.subs {
			empty = addStarts(starts, sub) || empty
		}
		return empty
	case nodeGroup, nodeAtomic, nodeRepeat:
		return addStarts(starts, n.subs[0]) || n.kind == nodeRepeat && n.min == 0
	case nodeAssert:
		if n.assert == atLineEnd {
			starts.addAll(&byteSet{1<<0 | 1<<'\n' | 1<<'\r'})
		}
		return n.assert != atLineEnd && n.assert != atTextEnd
	case nodeBackref, nodeCall:
		*starts = allBytes()
	}
	return true
}
