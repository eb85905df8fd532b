package blockapi

import (
	"errors"
	"fmt"
	"slices"

	"lx/mdx"
	"lx/mdx/internal/lists"
)

// Op is one call to the service: a [Create], [Move], [UpdateElements],
// [UpdateText], [UpdateTask] or [Delete]. An empty Parent is the page's root
// block. An id may be a temporary one from an earlier Create, which the caller
// replaces with the real id that the service gave.
type Op interface {
	apply(p *simulation) error
}

// Create appends blocks, with their descendants, to a parent.
// All have temporary ids; [Flatten] gives the call's descendant list.
type Create struct {
	Parent string
	Blocks []*mdx.Block
}

// FreshCopy is the SessionID of a block to be created whose file is that of the block
// it replaces. The caller uploads a copy of FileID, and sends that session instead.
const FreshCopy = "fresh-copy"

// Move puts blocks under a parent, in this order, after a child or else first.
type Move struct {
	IDs           []string
	Parent, After string
}

// UpdateElements replaces a block's text.
type UpdateElements struct {
	ID   string
	Text mdx.Text
}

// UpdateText replaces a block's text and style with [MarshalPayload].
type UpdateText struct{ Block *mdx.Block }

// UpdateTask sets a task's name and state.
type UpdateTask struct {
	ID, Name string
	Done     bool
}

// Delete removes children of one parent, with their descendants.
type Delete struct {
	Parent string
	IDs    []string
}

// Apply returns the page after the operations; temporary ids stay. It refuses
// what the service would, or what would leave a page that it does not allow.
func Apply(page []*mdx.Block, ops []Op) ([]*mdx.Block, error) {
	root := &mdx.Block{Children: mdx.Clone(page)}
	s := &simulation{blocks: map[string]*mdx.Block{"": root}, parents: map[string]*mdx.Block{}}
	s.register(root, root.Children)
	for i, op := range ops {
		if err := op.apply(s); err != nil {
			return nil, fmt.Errorf("operation %d, %T: %w", i+1, op, err)
		}
	}
	return root.Children, nil
}

// simulation is a page that operations change.
type simulation struct {
	blocks, parents map[string]*mdx.Block
}

func (s *simulation) register(parent *mdx.Block, children []*mdx.Block) {
	for _, b := range children {
		s.blocks[b.ID], s.parents[b.ID] = b, parent
		s.register(b, b.Children)
	}
}

// find returns the block with this id, if its type passes the test.
func (s *simulation) find(id string, suits func(mdx.Type) bool) (*mdx.Block, error) {
	b := s.blocks[id]
	if b == nil || !suits(b.Type) {
		return nil, fmt.Errorf("no suitable block %q", id)
	}
	return b, nil
}

func takesBlocks(t mdx.Type) bool { return !t.Leaf() && !t.HasSlots() }

// detach takes blocks from their parents, in one pass over each.
func (s *simulation) detach(ids []string) ([]*mdx.Block, error) {
	left := map[*mdx.Block]bool{}
	for _, id := range ids {
		parent := s.parents[id]
		if parent == nil || parent.Type.HasSlots() {
			return nil, fmt.Errorf("block %q is missing, or its parent needs it", id)
		}
		left[parent] = true
		delete(s.parents, id)
	}
	detached := lists.Map(ids, func(id string) *mdx.Block { return s.blocks[id] })
	isDetached := func(b *mdx.Block) bool { return s.parents[b.ID] == nil }
	if len(ids) <= 32 { // Comparing with a few is faster than a lookup.
		isDetached = func(b *mdx.Block) bool { return slices.Contains(detached, b) }
	}
	for parent := range left {
		if parent.Children = slices.DeleteFunc(parent.Children, isDetached); len(parent.Children) == 0 && parent.Type.NeedsChildren() {
			return nil, fmt.Errorf("block %q cannot be left empty", parent.ID)
		}
	}
	return detached, nil
}

func (op Create) apply(s *simulation) error {
	parent, err := s.find(op.Parent, takesBlocks)
	if err != nil {
		return err
	}
	for b := range mdx.All(op.Blocks) {
		if s.blocks[b.ID] != nil || !Creatable(b.Type) || b.Type.NeedsChildren() && len(b.Children) == 0 {
			return fmt.Errorf("cannot create %s block %q", b.Type, b.ID)
		}
	}
	blocks := mdx.Clone(op.Blocks)
	parent.Children = append(parent.Children, blocks...)
	s.register(parent, blocks)
	return nil
}

func (op Move) apply(s *simulation) error {
	parent, err := s.find(op.Parent, takesBlocks)
	if err != nil {
		return err
	}
	for up := parent; up != nil; up = s.parents[up.ID] {
		if slices.Contains(op.IDs, up.ID) {
			return errors.New("a block cannot move into itself")
		}
	}
	moved, err := s.detach(op.IDs)
	if err != nil {
		return err
	}
	for _, id := range op.IDs {
		s.parents[id] = parent
	}
	at := slices.IndexFunc(parent.Children, func(b *mdx.Block) bool { return b.ID == op.After })
	if at < 0 && op.After != "" {
		return fmt.Errorf("%q is no child of %q", op.After, op.Parent)
	}
	parent.Children = slices.Insert(parent.Children, at+1, moved...)
	return nil
}

func (op UpdateElements) apply(s *simulation) error {
	b, err := s.find(op.ID, mdx.Type.HasElements)
	if err == nil {
		b.Text = op.Text
	}
	return err
}

func (op UpdateText) apply(s *simulation) error {
	b, err := s.find(op.Block.ID, mdx.Type.HasElements)
	if err == nil {
		b.Text, b.Attrs = op.Block.Text, op.Block.Attrs
	}
	return err
}

func (op UpdateTask) apply(s *simulation) error {
	b, err := s.find(op.ID, func(t mdx.Type) bool { return t == mdx.Task })
	if err == nil {
		b.Text, b.Done = mdx.Plain(op.Name), op.Done
	}
	return err
}

func (op Delete) apply(s *simulation) error {
	for _, id := range op.IDs {
		if s.parents[id] != s.blocks[op.Parent] {
			return fmt.Errorf("%q is no child of %q", id, op.Parent)
		}
	}
	detached, err := s.detach(op.IDs)
	for gone := range mdx.All(detached) {
		delete(s.blocks, gone.ID)
		delete(s.parents, gone.ID)
	}
	return err
}
