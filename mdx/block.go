// Package mdx turns the blocks of a Lexiang page into MDX and back, and works
// out what an edit of the text means for the blocks. It does no I/O.
//
// To read a page, [Decode] the service's list, build the [Tree] and [Render]
// it. To write one, [Merge] the edited text into the live tree and send the
// operations of [Plan]. [Differences] lists what a text will lose on the way.
// [Outline], [Scan] and [FrontMatter] read any Markdown with the same parser.
// The dialect is described in docs/mdx.md.
package mdx

import (
	"iter"
	"slices"
)

// Type is a block's block_type. The list is open: any other value is kept.
type Type string

// The block types that the service documents.
const (
	Paragraph  Type = "p"
	Heading1   Type = "h1"
	Heading2   Type = "h2"
	Heading3   Type = "h3"
	Heading4   Type = "h4"
	Heading5   Type = "h5"
	Bulleted   Type = "bulleted_list"
	Numbered   Type = "numbered_list"
	Code       Type = "code"
	Toggle     Type = "toggle"
	Task       Type = "task"
	Callout    Type = "callout"
	Quote      Type = "quote"
	Divider    Type = "divider"
	Table      Type = "table"
	TableCell  Type = "table_cell"
	ColumnList Type = "column_list"
	Column     Type = "column"
	Image      Type = "image"
	Attachment Type = "attachment"
	Video      Type = "video"
	Mermaid    Type = "mermaid"
	PlantUML   Type = "plantuml"
)

// Block is one block with its descendants. A page is a []*Block.
// Functions of this package never change the blocks that they are given.
type Block struct {
	ID   string // empty for a block that the service does not have yet
	Type Type
	// Text is the block's own text. A task's name, an image's caption, a file's
	// name and a diagram's source are one plain span. For an unknown type it is
	// whatever readable text the fields hold, and is not encoded.
	Text Text
	Attrs
	Assignees    []Assignee // task
	ColumnWidths []float64  // table
	Children     []*Block
	Extra        Extra
	Line         int // where the block starts in parsed text, from 1; else 0
}

// Attrs are the scalar fields of all payloads. Each type uses a few.
type Attrs struct {
	Align         string // text blocks, cell, image, video
	Color         string // the background of a text block, cell or callout
	Language      string // code
	Icon          string // callout
	DueDate       string // task
	DueTime       string
	VerticalAlign string // cell
	FileID        string // image, attachment, video
	Origin        string // the address of an image that has no file; it is read from Extra, and never encoded
	SessionID     string
	ViewType      string  // attachment
	Width, Height float64 // image, video; a column's Width is its ratio
	Rows, Columns int     // a table's size, or the span of a cell

	Wrap         bool // code
	Done         bool // task
	HeaderRow    bool // table
	HeaderColumn bool
}

// Assignee is a person that a task is given to.
type Assignee struct {
	StaffID string
	Extra   string // unknown members, in the form of [Extra]
}

// Extra holds the JSON members that this package does not know, by the object
// that they stood in. Each is written `,"name":value`, and encoded as it is.
type Extra struct {
	Outer   string // the block or the element itself
	Payload string
	Inner   string // style, text_style or due_at
}

// Known reports whether t is one of the documented types.
func (t Type) Known() bool { return t == Quote || t.payload() != "" }

// Creatable reports whether a client can make a block of this type.
func (t Type) Creatable() bool { return t != Video && t.payload() != "" }

// HasElements reports whether the payload is styled text, which
// update_text_elements can replace.
func (t Type) HasElements() bool {
	return t == Paragraph || t == Bulleted || t == Numbered || t == Code || t == Toggle || t.level() > 0
}

// NeedsChildren reports whether a block of this type may not be empty.
func (t Type) NeedsChildren() bool { return t.holdsContent() || t == Table || t == ColumnList }

// Leaf reports whether a block of this type can have no children.
func (t Type) Leaf() bool {
	return t.Known() && !t.NeedsChildren() && t != Paragraph && t != Quote && !t.isItem()
}

// holdsContent is true of the containers that need at least a paragraph.
func (t Type) holdsContent() bool {
	return t == Toggle || t == Callout || t == TableCell || t == Column
}

func (t Type) isItem() bool { return t == Bulleted || t == Numbered || t == Task }

// level is a heading's level, or 0.
func (t Type) level() int {
	if len(t) == 2 && t[0] == 'h' && '1' <= t[1] && t[1] <= '5' {
		return int(t[1] - '0')
	}
	return 0
}

// payload names the wire field that holds a block's content, if it is known.
func (t Type) payload() string {
	switch t {
	case Paragraph:
		return "text"
	case Heading1, Heading2, Heading3, Heading4, Heading5:
		return [...]string{"heading1", "heading2", "heading3", "heading4", "heading5"}[t.level()-1]
	case Bulleted:
		return "bulleted"
	case Numbered:
		return "numbered"
	case Code, Toggle, Task, Callout, Divider, Table, TableCell, ColumnList, Column,
		Image, Attachment, Video, Mermaid, PlantUML:
		return string(t)
	}
	return ""
}

// All yields the blocks and their descendants in document order.
func All(blocks []*Block) iter.Seq[*Block] {
	return func(yield func(*Block) bool) { walk(blocks, yield) }
}

func walk(blocks []*Block, yield func(*Block) bool) bool {
	for _, b := range blocks {
		if !yield(b) || !walk(b.Children, yield) {
			return false
		}
	}
	return true
}

// Clone returns a deep copy.
func Clone(blocks []*Block) []*Block {
	copies := slices.Clone(blocks)
	for i, b := range blocks {
		c := *b
		c.Text = slices.Clone(b.Text)
		c.Assignees = slices.Clone(b.Assignees)
		c.ColumnWidths = slices.Clone(b.ColumnWidths)
		c.Children = Clone(b.Children)
		copies[i] = &c
	}
	return copies
}
