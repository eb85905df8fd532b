package mdxtest

import (
	"slices"

	"lx/mdx"
	"lx/mdx/blockapi"
)

// Edit returns a copy of the page with n changes that a client can push:
// rewording, adding, deleting, moving, retyping, wrapping, and reshaping a
// table. Render it to get a draft. In the copy, a block has its id only if
// the edits leave it as it was, so that a push has to keep that id.
func (g *Generator) Edit(page []*mdx.Block, n int) []*mdx.Block {
	root := &mdx.Block{Children: mdx.Clone(page)}
	for range n {
		parent := pick(g, containers(root)...)
		if len(parent.Children) == 0 {
			g.insert(parent, g.block(0, false))
			continue
		}
		i := g.rand.IntN(len(parent.Children))
		switch b := parent.Children[i]; g.rand.IntN(9) {
		case 0:
			g.insert(parent, g.block(0, false))
		case 1:
			remove(parent, i)
		case 2:
			if parent.Type != mdx.TableCell { // there it would read as new text in the old paragraph
				remove(parent, i)
				g.insert(pick(g, containers(root)...), b)
			}
		case 3:
			if b.Type == mdx.Paragraph || b.Type == mdx.Bulleted {
				b.ID, b.Type = "", mdx.Numbered
			}
		case 4:
			parent.Children[i] = &mdx.Block{Type: mdx.Callout, Children: []*mdx.Block{b}}
		default:
			g.change(b)
		}
	}
	return root.Children
}

// containers lists the blocks that can take any child.
func containers(root *mdx.Block) []*mdx.Block {
	list := []*mdx.Block{root, root, root}
	for b := range mdx.All(root.Children) {
		if len(b.Children) > 0 && b.Type != mdx.Table && b.Type != mdx.ColumnList || b.Type == mdx.Bulleted {
			list = append(list, b)
		}
	}
	return list
}

func (g *Generator) insert(parent, b *mdx.Block) {
	parent.Children = slices.Insert(parent.Children, g.rand.IntN(len(parent.Children)+1), b)
}

func remove(parent *mdx.Block, i int) {
	parent.Children = slices.Delete(parent.Children, i, i+1)
	if len(parent.Children) == 0 && parent.Type.NeedsChildren() {
		parent.Children = []*mdx.Block{{Type: mdx.Paragraph}}
	}
}

// change edits a block itself, as its type allows.
func (g *Generator) change(b *mdx.Block) {
	switch {
	case b.Type == mdx.Table:
		for part := range mdx.All(b.Children) {
			part.ID = keptID(part)
		}
		for range b.Columns {
			b.Children = append(b.Children, g.cell())
		}
		b.Rows++
	case b.Type == mdx.Callout:
		b.Icon = g.unique("1f")
	case b.Type == mdx.Task:
		b.Done = !b.Done
	case b.Type == mdx.Mermaid:
		b.Text = mdx.Plain(b.Text.String() + " " + g.words())
	case b.Type.HasElements() && g.chance(6):
		b.Align = "right"
	case b.Type.HasElements():
		b.Text = slices.Insert(b.Text, g.rand.IntN(len(b.Text)+1), mdx.Span{Content: " " + g.words() + " "})
	default:
		return
	}
	b.ID = ""
}

// keptID is the id that a block in a rebuilt table cannot do without.
func keptID(b *mdx.Block) string {
	if blockapi.Creatable(b.Type) {
		return ""
	}
	return b.ID
}
