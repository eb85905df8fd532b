package lexiang

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"lx/kb"
	"lx/mdx"
	"lx/mdx/blockapi"
)

// The methods in this file make one call each, as a rule. A write is sent again only if
// it was turned away unread; after any other failure, ask [OutcomeUnknown].
// The entries that they return may lack times, which early servers omit.

// MaxBatch is the most blocks that one call may update, move, or create at its first level.
const MaxBatch = 20

// Positions for CreateBlocks. Any other index counts nested blocks too, so
// reach the middle of a page by creating at the end and then moving.
const (
	AtStart = 0
	AtEnd   = -1
)

// write makes a call whose reply holds nothing that we need, and may be empty.
func (c *Client) write(ctx context.Context, tool string, args Args) error {
	_, err := c.writeData(ctx, tool, args)
	return err
}

// writeData is write with the reply's data, if it has any.
func (c *Client) writeData(ctx context.Context, tool string, args Args) (data json.RawMessage, err error) {
	err = c.callTool(ctx, tool, args, func(text []byte) (failure *Error) {
		if len(text) > 0 {
			data, failure = parseData[json.RawMessage](text)
		}
		return failure
	})
	return data, err
}

// writeEntry makes a call that answers with an entry.
func (c *Client) writeEntry(ctx context.Context, tool string, args Args) (kb.Entry, error) {
	reply, err := call[entryReply](ctx, c, tool, args)
	if err == nil && reply.Entry.ID == "" {
		err = c.unconfirmed(tool, "the entry")
	}
	return reply.Entry.toKB(), err
}

func (c *Client) unconfirmed(tool, lacks string) error {
	failure := c.lacking(tool, lacks)
	failure.OutcomeUnknown = true
	return failure
}

// CreatePage makes an empty page, last among its siblings, even if one has that name already.
func (c *Client) CreatePage(ctx context.Context, parentID, name string) (kb.Entry, error) {
	return c.createEntry(ctx, parentID, name, "page")
}

// CreateFolder is CreatePage for a folder.
func (c *Client) CreateFolder(ctx context.Context, parentID, name string) (kb.Entry, error) {
	return c.createEntry(ctx, parentID, name, "folder")
}

func (c *Client) createEntry(ctx context.Context, parentID, name, entryType string) (kb.Entry, error) {
	return c.writeEntry(ctx, "entry_create_entry", Args{"parent_entry_id": parentID, "name": name, "entry_type": entryType})
}

// ImportPage is CreatePage with Markdown that the service converts.
func (c *Client) ImportPage(ctx context.Context, parentID, name, markdown string) (kb.Entry, error) {
	return c.writeEntry(ctx, "entry_import_content", Args{"parent_id": parentID, "name": name, "content": markdown, "content_type": "markdown"})
}

const toolAppend = "entry_import_content_to_entry"

// CanAppendMarkdown asks, with no write, whether the server has the tool behind AppendMarkdown.
// A server that will not describe its tools is taken to have it.
func (c *Client) CanAppendMarkdown(ctx context.Context) (bool, error) {
	const describe = "get_tool_schema"
	_, err := c.Call(ctx, describe, Args{"tool_name": toolAppend, "format": "json"})
	failure, refused := errors.AsType[*Error](err)
	switch {
	case !refused || errors.Is(err, kb.ErrUnavailable):
		return err == nil, err
	case failure.Kind == NotFound, failure.Kind == NoSuchTool && strings.Contains(failure.Message, toolAppend):
		return false, nil
	}
	return true, ctx.Err()
}

// AppendMarkdown has the service convert Markdown and add it to the end of a page.
func (c *Client) AppendMarkdown(ctx context.Context, entryID, markdown string) error {
	return c.write(ctx, toolAppend, Args{"entry_id": entryID, "content": markdown, "content_type": "markdown", "force_write": false})
}

// RenameEntry sets an entry's name.
func (c *Client) RenameEntry(ctx context.Context, entryID, name string) error {
	return c.write(ctx, "entry_rename_entry", Args{"entry_id": entryID, "name": name})
}

// MoveEntry puts an entry last under another.
func (c *Client) MoveEntry(ctx context.Context, entryID, parentID string) error {
	return c.write(ctx, "entry_move_entry", Args{"entry_id": entryID, "parent_id": parentID})
}

// DeleteEntry deletes an entry; what becomes of its children is up to the
// server. The error matches errors.ErrUnsupported if the server cannot delete.
func (c *Client) DeleteEntry(ctx context.Context, entryID string) error {
	return c.write(ctx, "entry_delete_entry", Args{"entry_id": entryID})
}

// CreateBlocks adds up to MaxBatch blocks, with their descendants and at most
// one image, under parentID, or at the top level if that is empty. It returns
// a copy of them that has the ids which the server gave.
func (c *Client) CreateBlocks(ctx context.Context, entryID, parentID string, index int, blocks []*mdx.Block) ([]*mdx.Block, error) {
	const tool = "block_create_block_descendant"
	blocks = mdx.Clone(blocks)
	count := 0
	for block := range mdx.All(blocks) {
		count++
		block.ID = "new-" + strconv.Itoa(count)
	}
	list := blockapi.Flatten("", blocks)
	var first []string
	for i := range list {
		if list[i].ParentID == "" {
			first = append(first, list[i].ID)
		}
		list[i].ParentID = ""
	}
	args := Args{"entry_id": entryID, "index": index, "children": first, "descendant": json.RawMessage(blockapi.Encode(list))}
	reply, err := call[struct {
		IDs map[string]string `json:"block_id_relation"`
	}](ctx, c, tool, with(args, "parent_block_id", parentID))
	if err != nil {
		return nil, err
	}
	for block := range mdx.All(blocks) {
		if block.ID = reply.IDs[block.ID]; block.ID == "" {
			return nil, c.unconfirmed(tool, "a new block's id")
		}
	}
	return blocks, nil
}

// UpdateBlocks stores the text of up to MaxBatch blocks, found by their ids.
// For a task that is its name and Done; for any other block, its elements.
func (c *Client) UpdateBlocks(ctx context.Context, entryID string, blocks []*mdx.Block) error {
	updates := Args{}
	for _, block := range blocks {
		if block.Type == mdx.Task {
			updates[block.ID] = Args{"update_task": Args{"name": block.Text.String(), "done": block.Done}}
		} else {
			updates[block.ID] = Args{"update_text_elements": Args{"elements": json.RawMessage(blockapi.MarshalElements(block.Text))}}
		}
	}
	return c.update(ctx, entryID, updates)
}

// RestyleBlocks is UpdateBlocks for blocks of text whose style changes too.
func (c *Client) RestyleBlocks(ctx context.Context, entryID string, blocks []*mdx.Block) error {
	updates := Args{}
	for _, block := range blocks {
		updates[block.ID] = Args{"update_text": Args{"text": json.RawMessage(blockapi.MarshalPayload(block))}}
	}
	return c.update(ctx, entryID, updates)
}

func (c *Client) update(ctx context.Context, entryID string, updates Args) error {
	err := c.write(ctx, "block_update_blocks", Args{"entry_id": entryID, "updates": updates})
	if failure, ok := errors.AsType[*Error](err); ok && len(updates) > 1 && (failure.Kind == Rejected || failure.Kind == NotFound) {
		failure.OutcomeUnknown = true // The operations are independent, so some may have been stored.
	}
	return err
}

// MoveBlocks puts up to MaxBatch blocks under parentID, following afterID or
// first if that is empty. The top level's parentID is the page's Target.
func (c *Client) MoveBlocks(ctx context.Context, entryID, parentID, afterID string, ids []string) error {
	if afterID != "" {
		return c.moveAfter(ctx, entryID, parentID, afterID, ids)
	}
	data, err := c.writeData(ctx, toolMoveBlocks, moveArgs(entryID, parentID, "", ids))
	var reply struct{ Parent struct{ Children []string } }
	_ = json.Unmarshal(data, &reply) // With no order to go by, only a read can tell.
	siblings := reply.Parent.Children
	if err != nil || len(siblings) == 0 || slices.Contains(ids, siblings[0]) {
		return err
	}
	// The schema says that no position means first. It says so of entries too, and those go last.
	if err = c.moveAfter(ctx, entryID, parentID, siblings[0], ids); err == nil {
		err = c.moveAfter(ctx, entryID, parentID, ids[len(ids)-1], siblings[:1])
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.OutcomeUnknown = true
	}
	return err
}

const (
	toolMoveBlocks = "block_move_blocks"
	// bulkyReply is the size from which a reply costs more than its call.
	bulkyReply = 32 << 10
)

func moveArgs(entryID, parentID, afterID string, ids []string) Args {
	return with(Args{"entry_id": entryID, "parent_block_id": parentID, "block_ids": ids}, "after", afterID)
}

// moveAfter declines the reply's list of siblings once that has proved long, as
// it makes reordering a page quadratic. Servers read _mcp_fields differently, so it is not sent before.
func (c *Client) moveAfter(ctx context.Context, entryID, parentID, afterID string, ids []string) error {
	if c.bulkyMoves.Load() {
		err := c.write(ctx, toolMoveBlocks, with(moveArgs(entryID, parentID, afterID, ids), "_mcp_fields", "-parent.children"))
		if !refusesFields(err) {
			return err
		}
	}
	data, err := c.writeData(ctx, toolMoveBlocks, moveArgs(entryID, parentID, afterID, ids))
	c.bulkyMoves.Store(len(data) > bulkyReply)
	return err
}

// DeleteBlocks deletes children of parentID, or of the top level if that is empty, with their descendants.
func (c *Client) DeleteBlocks(ctx context.Context, entryID, parentID string, ids []string) error {
	return c.write(ctx, "block_delete_block_children", with(Args{"entry_id": entryID, "ids": ids}, "parent_block_id", parentID))
}
