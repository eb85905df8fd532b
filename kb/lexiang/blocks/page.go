// Package blocks finds and edits a page's blocks by id, for 'lx block'. An edit
// only changes a tree in memory: package push works out the calls, as for a draft.
package blocks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lx/kb/lexiang"
	"lx/mdx"
	"lx/mdx/blockapi"
)

// Page is a page's tree. The id "" stands for the page itself.
type Page struct {
	EntryID string
	root    *mdx.Block
	// live is the tree as it was read.
	live []*mdx.Block
	// rootID asks for the id that the service gives the page itself.
	rootID func() string
}

// Read fetches the page with an entry id or a web address.
func Read(ctx context.Context, backend *lexiang.Backend, entry string) (*Page, error) {
	if id, ok := backend.EntryID(entry); ok {
		entry = id
	}
	live, err := backend.Blocks(ctx, entry)
	if err != nil {
		return nil, err
	}
	return &Page{EntryID: entry, root: &mdx.Block{Children: mdx.Clone(live)}, live: live, rootID: func() string {
		described, _ := backend.Entry(ctx, entry) // Without it, the id is reported as unknown.
		return described.Target
	}}, nil
}

// Versions returns the page as it was read, and as the edits have left it.
func (p *Page) Versions() (live, wanted []*mdx.Block) { return p.live, p.root.Children }

// place is a block under the blocks that hold it, the page itself first.
type place []*mdx.Block

func (at place) block() *mdx.Block  { return at[len(at)-1] }
func (at place) parent() *mdx.Block { return at[len(at)-2] }
func (at place) index() int         { return slices.Index(at.parent().Children, at.block()) }

// walk visits the places below at in document order, until visit returns false.
func (at place) walk(visit func(place) bool) bool {
	for _, child := range at.block().Children {
		if below := append(slices.Clip(at), child); !visit(below) || !below.walk(visit) {
			return false
		}
	}
	return true
}

func (p *Page) find(id string) (found place, err error) {
	top := place{p.root}
	if id == "" || id == p.EntryID {
		return top, nil
	}
	top.walk(func(at place) bool {
		if at.block().ID == id {
			found = at
		}
		return found == nil
	})
	switch {
	case found != nil:
		return found, nil
	case id == p.rootID():
		return top, nil
	}
	return nil, fmt.Errorf("the page has no block %q; 'lx block ls -r -e %s' shows those it has", id, p.EntryID)
}

// findInside is find for what cannot be done to the page itself.
func (p *Page) findInside(id string) (place, error) {
	at, err := p.find(id)
	if err == nil && len(at) == 1 {
		return nil, fmt.Errorf("%q is the page itself; name a block inside it", id)
	}
	return at, err
}

// Subtree is the block alone in a list, or the page's top level.
func (p *Page) Subtree(id string) (parentID string, blocks []*mdx.Block, err error) {
	at, err := p.find(id)
	switch {
	case err != nil:
		return "", nil, err
	case len(at) == 1:
		return "", p.root.Children, nil
	}
	return at.parent().ID, []*mdx.Block{at.block()}, nil
}

// Match describes a block that a listing or a search has found.
type Match struct {
	ID   string   `json:"id"`
	Type mdx.Type `json:"block_type"`
	Text string   `json:"text"`
	// Path has the ids of the blocks that hold it, from where the search began.
	Path []string `json:"path"`
}

// Mode says what a search looks at.
type Mode string

// The modes. Case is ignored.
const (
	// ByText finds the blocks whose text holds the query, so "" finds all.
	ByText Mode = "text"
	// ByHeading is ByText for headings alone.
	ByHeading Mode = "heading"
	// ByType finds the blocks of one block_type.
	ByType Mode = "type"
)

// Search lists the blocks below one, in document order.
func (p *Page) Search(id string, mode Mode, query string) ([]Match, error) {
	from, err := p.find(id)
	if err != nil {
		return nil, err
	}
	matches, query := []Match{}, strings.ToLower(query)
	from.walk(func(at place) bool {
		if b := at.block(); mode.accepts(b, query) {
			match := Match{ID: b.ID, Type: b.Type, Text: b.Text.String(), Path: []string{}}
			for _, holder := range at[len(from) : len(at)-1] {
				match.Path = append(match.Path, holder.ID)
			}
			matches = append(matches, match)
		}
		return true
	})
	return matches, nil
}

func (m Mode) accepts(b *mdx.Block, query string) bool {
	if m == ByType {
		return string(b.Type) == query || query == "heading" && level(b) > 0
	}
	return (m != ByHeading || level(b) > 0) && strings.Contains(strings.ToLower(b.Text.String()), query)
}

// level is a heading's level, and 0 for any other block.
func level(b *mdx.Block) int {
	return 1 + slices.Index([]mdx.Type{mdx.Heading1, mdx.Heading2, mdx.Heading3, mdx.Heading4, mdx.Heading5}, b.Type)
}

// Created lists the outermost blocks of after that the page did not have when it was read.
func (p *Page) Created(after []*mdx.Block) []string {
	had := map[string]bool{"": true}
	for b := range mdx.All(p.live) {
		had[b.ID] = true
	}
	created := []string{}
	for _, b := range blockapi.Flatten("", after) {
		if !had[b.ID] && had[b.ParentID] {
			created = append(created, b.ID)
		}
	}
	return created
}
