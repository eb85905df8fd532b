package target

import (
	"slices"

	"lx/mdx"
)

// index finds the blocks of a page by id. The top level's parent has the empty id.
type index map[string]position

type position struct {
	*mdx.Block
	parent *mdx.Block
	// at is the block's place among its siblings.
	at int
}

func indexOf(page []*mdx.Block) index {
	root := &mdx.Block{Children: page}
	all := index{"": {Block: root}}
	all.addChildren(root)
	return all
}

func (x index) addChildren(parent *mdx.Block) {
	for i, b := range parent.Children {
		x[b.ID] = position{b, parent, i}
		x.addChildren(b)
	}
}

func (x index) has(id string) bool { return x[id].Block != nil }

// children returns nil for a block that is missing.
func (x index) children(id string) []*mdx.Block {
	if !x.has(id) {
		return nil
	}
	return x[id].Children
}

// sameWithoutChildren reports whether two blocks read the same, apart from their children.
func sameWithoutChildren(a, b *mdx.Block) bool {
	one, other := *a, *b
	one.Children, other.Children = nil, nil
	return mdx.Equal([]*mdx.Block{&one}, []*mdx.Block{&other})
}

// unchanged reports whether a block and all below it are as they were, also in what MDX does not show.
func unchanged(was, is *mdx.Block) bool {
	return was != nil && is != nil && was.ID == is.ID && was.Attrs == is.Attrs && slices.Equal(was.ColumnWidths, is.ColumnWidths) &&
		sameWithoutChildren(was, is) && slices.EqualFunc(was.Children, is.Children, unchanged)
}

// isFiller is true of the empty paragraph that a plan puts in a container for a while.
func isFiller(b *mdx.Block) bool {
	return b.Type == mdx.Paragraph && len(b.Text) == 0 && len(b.Children) == 0
}
