package target

import (
	"slices"

	"lx/kb/merge"
	"lx/mdx"
)

// A tree of blocks takes up to ten times the size of its text, and a merge
// holds four. So the work on a large page is kept to the part that is edited.

// largeText is the size in bytes from which a page is large.
const largeText = 256 << 10

func (w *remoteJob) isLarge() bool { return max(len(w.Data), len(w.Original)) >= largeText }

// commonEnds counts the top-level blocks that two pages start with, and end with, alike.
func commonEnds(a, b []*mdx.Block, same func(a, b *mdx.Block) bool) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && same(a[head], b[head]) {
		head++
	}
	for head+tail < shorter && same(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	return head, tail
}

// editedPart returns the versions of a page that nobody else has changed, cut down to what ours has.
func editedPart(ours, live []*mdx.Block) versions {
	head, tail := commonEnds(ours, live, func(a, b *mdx.Block) bool { return mdx.Equal([]*mdx.Block{a}, []*mdx.Block{b}) })
	ours = slices.Clone(ours[head : len(ours)-tail]) // A copy lets the other blocks be collected.
	base := live[head : len(live)-tail]
	if asRead := merge.ParseBase(mdx.Render(base)); !mdx.Equal(asRead, base) {
		base = asRead // Only then is another tree worth keeping.
	}
	return versions{base: base, ours: ours, live: live, head: head, tail: tail}
}

// withoutSharedEnds leaves out the blocks that need no plan, but for one at each end to place the others by.
func withoutSharedEnds(live, wanted []*mdx.Block) (_, _ []*mdx.Block) {
	head, tail := commonEnds(live, wanted, func(a, b *mdx.Block) bool { return a == b })
	head = max(head-1, 0)
	tail = max(tail-1, 0)
	return live[head : len(live)-tail], wanted[head : len(wanted)-tail]
}
