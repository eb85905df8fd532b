package lexiang

import (
	"context"

	"lx/mdx"
	"lx/mdx/blockapi"
)

// Block reads one block of a page, without its children.
func (b *Backend) Block(ctx context.Context, entryID, blockID string) (*mdx.Block, error) {
	const tool = "block_describe_block"
	reply, err := call[struct {
		Block blockapi.Flat `json:"block"`
	}](ctx, b.client, tool, Args{"entry_id": entryID, "block_id": blockID})
	if err == nil && reply.Block.Block == nil {
		err = b.client.lacking(tool, "the block")
	}
	return reply.Block.Block, err
}

// BlocksUnder is Blocks for what stands below one block, or for the whole page if parentID is empty.
func (b *Backend) BlocksUnder(ctx context.Context, entryID, parentID string) ([]*mdx.Block, error) {
	reply, err := call[struct {
		Blocks blockList `json:"blocks"`
	}](ctx, b.client, "block_list_block_children", with(Args{"entry_id": entryID, "with_descendants": true}, "parent_block_id", parentID))
	if err != nil {
		return nil, err
	}
	return blockapi.Tree(reply.Blocks), nil
}
