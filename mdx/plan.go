package mdx

import (
	"errors"
	"fmt"
	"slices"
)

// Plan returns the operations that turn the live page into the wanted one, as
// [Merge] gave it; for a new page, live is nil and wanted comes from [Parse].
// Blocks are told by id. Deletes come last, so a push that is cut loses nothing.
// The error joins an [*Error] for each change that the service cannot make.
func Plan(live, wanted []*Block) ([]Op, error) {
	p := &planner{
		live: map[string]*Block{}, targets: map[string]bool{},
		parent: map[string]string{}, children: map[string][]string{}, count: map[string]int{},
	}
	p.record("", live)
	root := &Block{}
	root.Children = p.resolve(root, wanted, "")
	if len(p.errs) > 0 {
		return nil, errors.Join(p.errs...)
	}
	p.place(root)
	p.ops = append(p.ops, p.updates...)
	p.sweep(root)
	return p.ops, nil
}

type planner struct {
	live    map[string]*Block // also those that the plan has created so far
	targets map[string]bool   // the ids of the final page

	// The page as the operations so far leave it.
	parent   map[string]string
	children map[string][]string // all that a block has had, in order of arrival
	count    map[string]int      // those that it has now

	serial       int
	ops, updates []Op
	errs         []error
}

func (p *planner) record(parent string, blocks []*Block) {
	for _, b := range blocks {
		p.parent[b.ID], p.children[parent] = parent, append(p.children[parent], b.ID)
		p.live[b.ID] = b
		p.count[parent]++
		p.record(b.ID, b.Children)
	}
}

func (p *planner) exists(b *Block) bool { return p.live[b.ID] != nil }

func (p *planner) temporaryID() string {
	for {
		p.serial++
		if id := fmt.Sprint("new-", p.serial); p.live[id] == nil {
			return id
		}
	}
}

// resolve copies the wanted blocks, with a temporary id on each that has to be
// created. When a table is rebuilt, copying its text along with it saves two
// calls for every cell; copied is the old id of a parent in such a table.
func (p *planner) resolve(parent *Block, wanted []*Block, copied string) []*Block {
	return mapped(wanted, func(w *Block) *Block {
		b, live := *w, p.live[w.ID]
		inNewTable := copied != "" && p.parent[w.ID] == copied
		stays := live != nil && w.ID != "" && !p.targets[w.ID] && updatable(live, w) &&
			(!w.Type.isSlot() || p.parent[w.ID] == parent.ID) && (!inNewTable || !isSelfContained(w))
		if stays {
			p.planUpdate(live, w)
		} else {
			b.ID = p.temporaryID()
		}
		if !stays && live != nil && b.FileID != "" && live.FileID == b.FileID {
			b.SessionID = FreshCopy
		}
		p.targets[b.ID] = true
		if !stays || len(live.Children) > 0 {
			b.Children = b.shownChildren()
		}
		if problem := p.problem(parent, &b); problem != "" {
			p.errs = append(p.errs, &Error{Line: w.Line, Message: problem})
		}
		if !stays && (inNewTable || w.Type == Table) {
			b.Children = p.resolve(&b, b.Children, w.ID)
		} else {
			b.Children = p.resolve(&b, b.Children, "")
		}
		return &b
	})
}

// isSelfContained is true of a block of which an exact copy is sure to work.
func isSelfContained(b *Block) bool {
	return b.Type.Creatable() && b.Type != Image && b.Type != Attachment &&
		!slices.ContainsFunc(b.Text, func(s Span) bool { return !s.Kind.known() })
}

// updatable reports whether the service can make live into wanted in place.
func updatable(live, wanted *Block) bool {
	switch {
	case live.Type != wanted.Type:
		return false
	case live.Type.HasElements():
		return true
	case live.Type == Task:
		return live.DueDate == wanted.DueDate && live.DueTime == wanted.DueTime && live.shownAssignees() == wanted.shownAssignees()
	case live.Type.hasSlots():
		sameSlot := func(a, b *Block) bool { return a.ID == b.ID && sameOwn(a, b) }
		return sameOwn(live, wanted) && slices.EqualFunc(live.Children, wanted.Children, sameSlot)
	}
	return sameOwn(live, wanted)
}

func (p *planner) planUpdate(live, wanted *Block) {
	switch {
	case sameOwn(live, wanted):
	case live.Type == Task:
		p.updates = append(p.updates, UpdateTask{live.ID, wanted.Text.String(), wanted.Done})
	case live.shownAttrs() == wanted.shownAttrs():
		p.updates = append(p.updates, UpdateElements{live.ID, wanted.Text})
	default:
		p.updates = append(p.updates, UpdateText{wanted})
	}
}

// problem says why the service cannot give b its place or content, if it cannot.
func (p *planner) problem(parent, b *Block) string {
	isNew := !p.exists(b)
	if isNew || p.parent[b.ID] != parent.ID {
		if problem := placeProblem(parent.Type, b.Type); problem != "" {
			return problem
		}
	}
	if i := slices.IndexFunc(b.Text, func(s Span) bool { return !s.Kind.known() && s.Extra.Outer == "" }); i >= 0 {
		return fmt.Sprintf("an inline %q can be kept, moved or deleted here, but made or changed only on the web", b.Text[i].Kind)
	}
	if !isNew {
		return ""
	}
	switch {
	case b.Type == Quote:
		return "the service cannot create a quote; use <callout>, or write \\> for text"
	case !b.Type.Creatable():
		return fmt.Sprintf("a block of type %q can be kept, moved or deleted here, but made or changed only on the web", b.Type)
	case b.Type == Attachment && b.SessionID == FreshCopy && len(b.Text) == 0:
		return "an attachment needs a name"
	case (b.Type == Image || b.Type == Attachment) && b.FileID == "" && b.SessionID == "":
		return fmt.Sprintf("an %s needs the id of an uploaded file", b.Type)
	case b.Type.hasSlots() && len(b.Children) == 0:
		return "a table needs cells, and <columns> needs a <column>"
	case b.Type == Table && !isGrid(b) && coveredPlaces(b.Children) != b.Rows*b.Columns:
		return "the cells do not fill the table's rows and columns; correct or remove rows= and columns="
	}
	return ""
}

func coveredPlaces(cells []*Block) (n int) {
	for _, cell := range cells {
		n += max(cell.Rows, 1) * max(cell.Columns, 1)
	}
	return n
}

func placeProblem(parent, child Type) string {
	switch {
	case parent.Leaf():
		return fmt.Sprintf("a block of type %q cannot hold other blocks", parent)
	case (parent == Table) != (child == TableCell):
		return "a <table> holds only <td> and <th>, which stand nowhere else"
	case (parent == ColumnList) != (child == Column):
		return "<columns> holds only <column>, which stands nowhere else"
	}
	return ""
}

// place gives a block its final children, and then these theirs. Going from
// the top down, no block is ever moved into itself.
func (p *planner) place(parent *Block) {
	steady := p.steady(parent)
	p.createMissing(parent)
	after := ""
	for rest := parent.Children; len(rest) > 0; {
		n := 1
		if !steady[rest[0].ID] {
			for n < len(rest) && !steady[rest[n].ID] && p.parent[rest[n].ID] == p.parent[rest[0].ID] {
				n++
			}
			p.move(Move{ids(rest[:n]), parent.ID, after})
		}
		after, rest = rest[n-1].ID, rest[n:]
	}
	for _, b := range parent.Children {
		if len(b.Children) > 0 {
			p.place(b)
		}
	}
}

// steady picks the children that need no move: the most that are in order
// already, and the new ones after them, which appending puts right.
func (p *planner) steady(parent *Block) map[string]bool {
	position := map[string]int{}
	for i, id := range p.children[parent.ID] {
		position[id] = i
	}
	var present []pair
	for j, b := range parent.Children {
		if i, ok := position[b.ID]; ok {
			present = append(present, pair{i, j})
		}
	}
	steady, tail := map[string]bool{}, parent.Children
	for _, at := range longestRising(present) {
		steady[parent.Children[at.b].ID], tail = true, parent.Children[at.b+1:]
	}
	for _, b := range tail {
		steady[b.ID] = !p.exists(b)
	}
	return steady
}

// goesAlone is true of what gets a call of its own. The service takes one image
// a call, and a copy can be told after a lost reply only if there is one.
func goesAlone(b *Block) bool { return b.Type == Image || b.SessionID == FreshCopy }

// createMissing appends the new children.
func (p *planner) createMissing(parent *Block) {
	missing := filtered(parent.Children, func(b *Block) bool { return !p.exists(b) })
	for len(missing) > 0 {
		n := 1
		for n < len(missing) && !goesAlone(missing[0]) && !goesAlone(missing[n]) {
			n++
		}
		p.create(parent.ID, mapped(missing[:n], p.newPart)...)
		missing = missing[n:]
	}
}

// newPart copies a new block with the descendants that can be created with it.
func (p *planner) newPart(b *Block) *Block {
	part := *b
	part.Children = mapped(filtered(b.Children, func(c *Block) bool { return !p.exists(c) && !goesAlone(c) }), p.newPart)
	if len(part.Children) == 0 && b.Type.NeedsChildren() {
		part.Children = []*Block{p.placeholder()}
	}
	return &part
}

// placeholder fills a container for a while, which may never be empty.
func (p *planner) placeholder() *Block { return &Block{ID: p.temporaryID(), Type: Paragraph} }

func (p *planner) create(parent string, blocks ...*Block) {
	p.ops = append(p.ops, Create{parent, blocks})
	p.record(parent, blocks)
}

func (p *planner) move(op Move) {
	source := p.parent[op.IDs[0]]
	if source != "" && p.live[source].Type.NeedsChildren() && p.count[source] == len(op.IDs) {
		p.create(source, p.placeholder())
	}
	p.ops = append(p.ops, op)
	p.count[source] -= len(op.IDs)
	p.count[op.Parent] += len(op.IDs)
	for _, id := range op.IDs {
		p.parent[id] = op.Parent
	}
}

// sweep deletes what is left over.
func (p *planner) sweep(parent *Block) {
	if gone := filtered(p.children[parent.ID], func(id string) bool { return !p.targets[id] }); len(gone) > 0 {
		p.ops = append(p.ops, Delete{parent.ID, gone})
	}
	for _, b := range parent.Children {
		p.sweep(b)
	}
}
