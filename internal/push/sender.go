package push

import (
	"cmp"
	"context"

	"lx/kb/lexiang"
	"lx/mdx"
)

// sender makes the calls of one page.
type sender struct {
	backend *lexiang.Backend
	page    string
	// ids has the service's ids for temporary ones, and under "" that of the root block once it is needed.
	ids map[string]string
	// sessions has the upload for each new block with a copy of a file.
	sessions map[string]string
}

// newSender does what the steps need first, none of which changes the page.
func newSender(ctx context.Context, backend *lexiang.Backend, page string, steps []step) (*sender, error) {
	s := &sender{backend: backend, page: page, ids: map[string]string{}, sessions: map[string]string{}}
	return s, s.uploadCopies(ctx, steps)
}

func (s *sender) real(id string) string {
	if id == "" {
		return ""
	}
	return cmp.Or(s.ids[id], id)
}

func (s *sender) send(ctx context.Context, call step) error {
	client, parent, blocks := s.backend.Client(), s.real(call.Parent), treeOf(call.Blocks)
	ids := make([]string, len(call.IDs))
	for i, id := range call.IDs {
		ids[i] = s.real(id)
	}
	switch call.Verb {
	case verbQuotes:
		return client.AppendMarkdown(ctx, s.page, call.markdown())
	case verbCreate:
		if call.copied() != nil {
			blocks[0].FileID, blocks[0].SessionID = "", s.sessions[blocks[0].ID]
		}
		made, err := client.CreateBlocks(ctx, s.page, parent, lexiang.AtEnd, blocks)
		for i, b := range mdx.Flatten("", made) {
			s.ids[call.Blocks[i].ID] = b.ID
		}
		return err
	case verbMove:
		if parent == "" && s.ids[""] == "" {
			entry, err := s.backend.Entry(ctx, s.page)
			if err != nil {
				return err
			}
			s.ids[""] = entry.Target
		}
		return client.MoveBlocks(ctx, s.page, cmp.Or(parent, s.ids[""]), s.real(call.After), ids)
	case verbUpdate:
		return client.UpdateBlocks(ctx, s.page, blocks)
	case verbRestyle:
		return client.RestyleBlocks(ctx, s.page, blocks)
	}
	return client.DeleteBlocks(ctx, s.page, parent, ids)
}
