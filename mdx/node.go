package mdx

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// node is a block of one version of a page, with what comparing needs.
type node struct {
	*Block
	parent *node
	kids   []*node
	index  int // among its siblings
	// Hashes of what MDX shows: of the block alone, and with its descendants.
	own, deep uint64

	words  []uint64
	twin   *node   // the same block in the version being matched
	entity *entity // the same block in all three versions
}

// newTree wraps a page in a root node. Trees to be compared share a seed.
func newTree(seed maphash.Seed, page []*Block) *node {
	return newNode(seed, &Block{Children: page})
}

func newNode(seed maphash.Seed, b *Block) *node {
	var h maphash.Hash
	h.SetSeed(seed)
	maphash.WriteComparable(&h, [...]string{string(b.Type), b.shownID(), b.shownAssignees()})
	if attrs := b.shownAttrs(); attrs != (Attrs{}) {
		maphash.WriteComparable(&h, attrs)
	}
	for _, s := range b.shownText() {
		maphash.WriteComparable(&h, s)
	}
	n := &node{Block: b, own: h.Sum64()}
	for i, child := range b.shownChildren() {
		kid := newNode(seed, child)
		kid.parent, kid.index = n, i
		n.kids = append(n.kids, kid)
		maphash.WriteComparable(&h, kid.deep)
	}
	n.deep = h.Sum64()
	return n
}

// descendants lists the nodes below n in document order.
func (n *node) descendants() []*node {
	var list []*node
	var visit func(n *node)
	visit = func(n *node) {
		for _, kid := range n.kids {
			list = append(list, kid)
			visit(kid)
		}
	}
	visit(n)
	return list
}

func (n *node) free() bool { return n.twin == nil }

// isSlot is true of the parts of a layout, which never leave it.
func (t Type) isSlot() bool { return t == TableCell || t == Column }

func (t Type) hasSlots() bool { return t == Table || t == ColumnList }

// kind is what no edit of a block can change.
type kind struct {
	blockType  Type
	id, fileID string
}

func (n *node) kind() kind { return kind{n.Type, n.shownID(), n.FileID} }

// tokens yields runs of ASCII letters and digits, and every other character.
func tokens(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s != "" {
			_, n := utf8.DecodeRuneInString(s)
			for isAlnum(s[0]) && n < len(s) && isAlnum(s[n]) {
				n++
			}
			if !yield(s[:n]) {
				return
			}
			s = s[n:]
		}
	}
}

// sampleSize is how many bytes of a block's text judge its likeness to another.
const sampleSize = 2048

// sample returns the start of the text in and below the nodes.
func sample(nodes ...*node) string {
	var text strings.Builder
	for b := range All(mapped(nodes, func(n *node) *Block { return n.Block })) {
		s := b.Text.String()
		text.WriteString(s[:min(len(s), sampleSize)])
		if text.WriteByte(' '); text.Len() > sampleSize {
			break
		}
	}
	return text.String()
}

// wordSet returns the sorted hashes of the words that identify a node.
func (n *node) wordSet(seed maphash.Seed) []uint64 {
	if n.words == nil {
		n.words = []uint64{}
		for token := range tokens(sample(n)) {
			if !isSpace(token[0]) && !isPunct(token[0]) {
				n.words = append(n.words, maphash.String(seed, token))
			}
		}
		slices.Sort(n.words)
		n.words = slices.Compact(n.words)
	}
	return n.words
}

// likeness is the share of words that two sets have in common, from 0 to 1.
func likeness(a, b []uint64) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return 2 * float64(shared) / float64(max(len(a)+len(b), 1))
}
