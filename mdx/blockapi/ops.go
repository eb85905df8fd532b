package blockapi

import (
	"lx/mdx"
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
