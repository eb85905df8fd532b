package blocks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"lx/mdx"
	"lx/mdx/blockapi"
)

// Syntax is what content is written in.
type Syntax string

// The syntaxes. Auto is Blocks for what starts as JSON and has a block_type, and else MDX.
const (
	Auto Syntax = "auto"
	MDX  Syntax = "mdx"
	// Blocks is the service's JSON: a flat array, one block, or a [Request].
	Blocks Syntax = "blocks"
)

// Request is the part of block_create_block_descendant's arguments that holds the blocks.
type Request struct {
	Children   []string        `json:"children"`
	Descendant []blockapi.Flat `json:"descendant"`
}

// NewRequest gives the blocks temporary ids.
func NewRequest(content []*mdx.Block) Request {
	content, count := mdx.Clone(content), 0
	for b := range mdx.All(content) {
		count++
		b.ID = "new-" + strconv.Itoa(count)
	}
	request := Request{Children: []string{}, Descendant: blockapi.Flatten("", content)}
	for _, b := range content {
		request.Children = append(request.Children, b.ID)
	}
	return request
}

// IsMDX reports whether text is read as MDX.
func (s Syntax) IsMDX(text []byte) bool { return s == MDX || s == Auto && !meantAsBlocks(text) }

// Parse reads content as new blocks. For Blocks, first gives the ids of the first level in order, if it is not nil.
func Parse(text []byte, syntax Syntax, first []string) ([]*mdx.Block, error) {
	if syntax.IsMDX(text) {
		return mdx.Parse(text)
	}
	request, err := decode(bytes.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("the content is not blocks as JSON: %w", err)
	}
	if first != nil {
		request.Children = first
	}
	content, err := request.tree()
	for b := range mdx.All(content) {
		if b.Type.Known() { // The id is all that names a block of another type.
			b.ID = ""
		}
	}
	return content, err
}

// meantAsBlocks goes by how the text starts, so that JSON with a slip in it is refused and not published as text.
func meantAsBlocks(text []byte) bool {
	object, isObject := bytes.CutPrefix(bytes.TrimLeft(text, "[ \t\r\n"), []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(object), []byte(`"`)) && bytes.Contains(text, []byte(`"block_type"`))
}

func decode(text []byte) (request Request, err error) {
	if bytes.HasPrefix(text, []byte("[")) {
		err = json.Unmarshal(text, &request.Descendant)
		return request, err
	}
	if err = json.Unmarshal(text, &request); err == nil && request.Descendant == nil {
		request = Request{Descendant: make([]blockapi.Flat, 1)}
		err = json.Unmarshal(text, &request.Descendant[0])
	}
	return request, err
}

// tree refuses what the service would silently make an empty block of, or leave out.
func (r Request) tree() ([]*mdx.Block, error) {
	listed := map[string]bool{}
	for i, b := range r.Descendant {
		if b.Block == nil || b.Type == "" {
			return nil, fmt.Errorf("block %d has no block_type", i+1)
		}
		listed[b.ID] = true
	}
	for _, b := range r.Descendant {
		if i := slices.IndexFunc(b.ChildIDs, func(id string) bool { return !listed[id] }); i >= 0 {
			return nil, fmt.Errorf("the child %q of block %q is not in the list", b.ChildIDs[i], b.ID)
		}
	}
	top := blockapi.Tree(r.Descendant)
	if len(r.Children) == 0 {
		return top, nil
	}
	position := map[string]int{}
	for i, id := range r.Children {
		position[id] = i + 1
	}
	if len(top) != len(r.Children) || slices.ContainsFunc(top, func(b *mdx.Block) bool { return position[b.ID] == 0 }) {
		return nil, fmt.Errorf("the children %q are not the blocks of the first level", r.Children)
	}
	slices.SortFunc(top, func(a, b *mdx.Block) int { return position[a.ID] - position[b.ID] })
	return top, nil
}
