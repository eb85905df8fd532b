package mdx

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// matcher finds which blocks of two versions are the same block. Text carries
// no ids, so it goes by content and place, from the surest sign to the weakest.
type matcher struct {
	seed    maphash.Seed
	surplus map[uint64]int // how many more of a subtree the old version has
}

// How alike two blocks must be to count as one that was edited.
const (
	alikeInPlace   = 0.3
	alikeElsewhere = 0.5
)

// match sets the twins of the nodes in two trees.
func match(seed maphash.Seed, before, after *node) {
	olds, news := before.descendants(), after.descendants()
	m := matcher{seed, map[uint64]int{}}
	for _, n := range olds {
		n.twin = nil
		m.surplus[n.deep]++
	}
	for _, n := range news {
		m.surplus[n.deep]--
	}
	m.join(before, after)

	movable := func(n *node) bool { return n.free() && !n.Type.isSlot() }
	olds, news = filtered(olds, movable), filtered(news, movable)
	m.joinEqual(olds, news, func(n *node) (uint64, bool) { return n.deep, true })
	m.joinEqual(olds, news, func(n *node) (uint64, bool) { return n.own, len(n.Text) > 0 })
	m.joinEqual(olds, news, func(n *node) (uint64, bool) { return m.kindKey(n), n.FileID != "" || !n.Type.Known() })
	m.joinAlike(filtered(olds, movable), filtered(news, movable))
	m.joinByPlace(after)
	// A quote cannot be made anew, so any old one is better than none.
	m.joinEqual(olds, news, func(n *node) (uint64, bool) { return n.own, n.Type == Quote })
	m.joinByPlace(after)
}

func (m *matcher) kindKey(n *node) uint64 { return maphash.Comparable(m.seed, n.kind()) }

// join makes twins of two nodes, and of those children that stayed or were edited.
func (m *matcher) join(a, b *node) {
	a.twin, b.twin = b, a
	if a.deep != b.deep && a.Type == Table && isGrid(a.Block) && isGrid(b.Block) {
		m.joinCells(a, b)
		return
	}
	olds, news := filtered(a.kids, (*node).free), filtered(b.kids, (*node).free)
	if a.Type == TableCell && len(olds) == 1 && len(news) == 1 && olds[0].kind() == news[0].kind() {
		m.join(olds[0], news[0])
		return
	}
	deep := func(n *node) uint64 { return n.deep }
	same := common(mapped(olds, deep), mapped(news, deep))
	for _, p := range same {
		m.join(olds[p.a], news[p.b])
	}
	eachGap(olds, news, same, m.joinEdited)
}

// joinEdited pairs the blocks that differ between two that stayed.
func (m *matcher) joinEdited(olds, news []*node) {
	changed := func(n *node) bool { return m.surplus[n.deep] != 0 || n.Type.isSlot() } // the others moved
	olds, news = filtered(olds, changed), filtered(news, changed)
	inStep := slices.EqualFunc(olds, news, func(a, b *node) bool {
		return a.kind() == b.kind() && likeness(a.wordSet(m.seed), b.wordSet(m.seed)) >= alikeInPlace
	})
	if !inStep {
		// A block whose own text is as it was is that block, wherever its children have gone.
		m.joinEqual(olds, news, func(n *node) (uint64, bool) { return n.own, len(n.Text) > 0 })
		m.joinAlike(olds, news)
		return
	}
	for i := range olds {
		m.join(olds[i], news[i])
	}
}

// joinEqual pairs free nodes that have the same key, in order.
func (m *matcher) joinEqual(olds, news []*node, key func(*node) (uint64, bool)) {
	waiting := map[uint64][]*node{}
	for _, a := range olds {
		if k, ok := key(a); ok && a.free() {
			waiting[k] = append(waiting[k], a)
		}
	}
	for _, b := range news {
		for k, ok := key(b); ok && b.free() && len(waiting[k]) > 0; waiting[k] = waiting[k][1:] {
			if a := waiting[k][0]; a.free() {
				m.join(a, b)
			}
		}
	}
}

// joinAlike pairs nodes that share many words, the most alike first.
func (m *matcher) joinAlike(olds, news []*node) {
	type candidate struct {
		pair
		likeness float64
	}
	var candidates []candidate
	for _, p := range m.sharingRareWords(olds, news) {
		if l := likeness(olds[p.a].words, news[p.b].words); l >= alikeElsewhere {
			candidates = append(candidates, candidate{p, l})
		}
	}
	distance := func(c candidate) int { return max(c.a-c.b, c.b-c.a) }
	slices.SortFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(y.likeness, x.likeness), distance(x)-distance(y), x.a-y.a, x.b-y.b)
	})
	for _, c := range candidates {
		if a, b := olds[c.a], news[c.b]; a.free() && b.free() {
			m.join(a, b)
		}
	}
}

// sharingRareWords lists the pairs worth comparing, without trying them all.
func (m *matcher) sharingRareWords(olds, news []*node) []pair {
	const rare = 8
	if len(olds) == 0 || len(news) == 0 {
		return nil
	}
	holders := map[uint64][]int{}
	for i, a := range olds {
		for _, word := range a.wordSet(m.seed) {
			holders[word] = append(holders[word], i)
		}
	}
	var pairs []pair
	lastPaired := make([]*node, len(olds))
	for j, b := range news {
		for _, word := range b.wordSet(m.seed) {
			if len(holders[word]) > rare {
				continue
			}
			for _, i := range holders[word] {
				if lastPaired[i] != b && olds[i].kind() == b.kind() {
					lastPaired[i], pairs = b, append(pairs, pair{i, j})
				}
			}
		}
	}
	return pairs
}

// steadyKids pairs the children that twins a and b both hold in the same order.
func steadyKids(a, b *node, counterpart func(*node) *node) []pair {
	var pairs []pair
	for j, kid := range b.kids {
		if old := counterpart(kid); old != nil && old.parent == a {
			pairs = append(pairs, pair{old.index, j})
		}
	}
	return longestRising(pairs)
}

// joinByPlace takes a block that stands where one of its kind went for a rewrite.
func (m *matcher) joinByPlace(b *node) {
	if a := b.twin; a != nil && a.deep != b.deep && (a.Type != Table || !isGrid(a.Block) || !isGrid(b.Block)) {
		steady := steadyKids(a, b, func(n *node) *node { return n.twin })
		eachGap(a.kids, b.kids, steady, func(olds, news []*node) {
			olds, news = filtered(olds, (*node).free), filtered(news, (*node).free)
			for _, p := range common(mapped(olds, m.kindKey), mapped(news, m.kindKey)) {
				m.join(olds[p.a], news[p.b])
			}
		})
	}
	for _, kid := range b.kids {
		m.joinByPlace(kid)
	}
}

// joinCells pairs cells by matching rows and columns, so that an edit follows
// its row when another is added, removed or moved.
func (m *matcher) joinCells(a, b *node) {
	rows := m.matchLines(a.tableLines(false), b.tableLines(false))
	columns := m.matchLines(a.tableLines(true), b.tableLines(true))
	for _, row := range rows {
		for _, column := range columns {
			m.join(a.kids[row.a*a.Columns+column.a], b.kids[row.b*b.Columns+column.b])
		}
	}
}

// tableLines returns the cells of a table by row, or by column.
func (n *node) tableLines(columns bool) [][]*node {
	if !columns {
		return slices.Collect(slices.Chunk(n.kids, n.Columns))
	}
	lines := make([][]*node, n.Columns)
	for i, cell := range n.kids {
		lines[i%n.Columns] = append(lines[i%n.Columns], cell)
	}
	return lines
}

// matchLines matches rows or columns as if each were a paragraph.
func (m *matcher) matchLines(olds, news [][]*node) []pair {
	asPage := func(lines [][]*node) *node {
		return newTree(m.seed, mapped(lines, func(cells []*node) *Block {
			return &Block{Type: Paragraph, Text: Plain(sample(cells...))}
		}))
	}
	before, after := asPage(olds), asPage(news)
	match(m.seed, before, after)
	var pairs []pair
	for _, line := range after.kids {
		if !line.free() {
			pairs = append(pairs, pair{line.twin.index, line.index})
		}
	}
	return pairs
}
