package emulator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"
	"time"
	"unicode/utf8"

	"lx/mdx"
	"lx/mdx/blockapi"
)

// page is one version of a page. It holds the blocks in their wire form, which
// is what most calls want and costs the garbage collector nothing.
type page struct {
	rootID  string
	encoded func() ([]byte, error)
	text    func() ([]byte, error)
}

// markdownPage converts its source when the blocks are first asked for.
func markdownPage(rootID string, read func() ([]byte, error)) *page {
	return &page{rootID: rootID, text: sync.OnceValues(read), encoded: sync.OnceValues(func() ([]byte, error) {
		source, err := read()
		if err != nil {
			return nil, err
		}
		blocks := mdx.Import(source)
		count := 0
		for block := range mdx.All(blocks) {
			count++
			block.ID = fmt.Sprintf("%.24s%08x", rootID, count)
			if !block.Type.Known() {
				withEmbedPayload(block)
			}
		}
		return blockapi.Encode(blockapi.Flatten(rootID, blocks)), nil
	})}
}

// withEmbedPayload puts the text of a block of an unknown type where it is encoded.
func withEmbedPayload(block *mdx.Block) *mdx.Block {
	if len(block.Text) > 0 {
		block.Extra.Outer = `,"embed":` + string(must(json.Marshal(object{"name": block.Text.String()})))
	}
	return block
}

// storedPage copies blocks, which must all have ids.
func storedPage(rootID string, blocks []*mdx.Block) *page {
	encoded := blockapi.Encode(blockapi.Flatten(rootID, blocks))
	p := &page{rootID: rootID, encoded: func() ([]byte, error) { return encoded, nil }}
	p.text = sync.OnceValues(func() ([]byte, error) {
		root, err := p.tree()
		if err != nil {
			return nil, err
		}
		return mdx.Render(root.Children), nil
	})
	return p
}

// tree is a copy of the page that the caller may change, under its root block.
func (p *page) tree() (*mdx.Block, error) {
	encoded, err := p.encoded()
	if err != nil {
		return nil, err
	}
	list, err := blockapi.Decode(encoded)
	return &mdx.Block{ID: p.rootID, Type: typePage, Children: blockapi.Tree(list)}, err
}

// locate finds a block below root, and its parent. Both are nil if there is none.
func locate(root *mdx.Block, id string) (block, parent *mdx.Block) {
	for _, child := range root.Children {
		if child.ID == id {
			return child, root
		}
		if block, parent = locate(child, id); block != nil {
			return block, parent
		}
	}
	return nil, nil
}

// container finds a block that is named as a parent. No id means the root.
func container(root *mdx.Block, id string) (*mdx.Block, error) {
	if id == "" || id == root.ID {
		return root, nil
	}
	if block, _ := locate(root, id); block != nil {
		return block, nil
	}
	return nil, notFound("block", id)
}

// revision is one version of a file.
type revision struct {
	id      string
	size    int64
	created time.Time
	read    func() ([]byte, error)
}

func storedRevision(id string, content []byte, created time.Time) *revision {
	return &revision{id: id, size: int64(len(content)), created: created, read: func() ([]byte, error) { return content, nil }}
}

func (s *state) newest() *revision { return s.revisions[len(s.revisions)-1] }

// parsed is what the service's parser makes of an entry. It finds nothing in a binary file.
func (s *state) parsed() (string, error) {
	switch {
	case s.text != nil:
		return *s.text, nil
	case s.page != nil:
		text, err := s.page.text()
		return string(text), err
	case len(s.revisions) > 0:
		content, err := s.newest().read()
		if err != nil || !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
			return "", err
		}
		return string(content), nil
	}
	return "", nil
}
