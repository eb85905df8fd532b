package lexiang

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"lx/kb"
)

// entry is an entry on the wire.
type entry struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Type        string `json:"entry_type"`
	Extension   string `json:"extension"`
	ParentID    string `json:"parent_id"`
	SpaceID     string `json:"space_id"`
	TargetID    string `json:"target_id"`
	HasChildren bool   `json:"has_children"`
	CreatedAt   number `json:"created_at"`
	EditedAt    number `json:"edited_at"`
	DeletedAt   number `json:"deleted_at"`
	OwnedBy     string `json:"owned_by"`
	EditedBy    string `json:"edited_by"`
}

const entryFields = "id name entry_type extension parent_id space_id target_id has_children created_at edited_at deleted_at owned_by edited_by"

func (e entry) key() string { return e.ID }

func (e entry) dated() bool { return e.CreatedAt != 0 || e.EditedAt != 0 }

func (e entry) toKB() kb.Entry {
	converted := kb.Entry{
		ID: e.ID, Type: e.Type, Name: e.Name, Target: e.TargetID,
		ParentID: e.ParentID, SpaceID: e.SpaceID, HasChildren: e.HasChildren,
		CreatedAt: e.CreatedAt.time(), EditedAt: e.EditedAt.time(), Owner: e.OwnedBy, Editor: e.EditedBy,
	}
	switch e.Type {
	case "folder":
		converted.Kind = kb.Folder
	case "page":
		converted.Kind = kb.Page
	case "file", "video", "audio":
		converted.Kind, converted.Extension = kb.Attachment, strings.TrimPrefix(e.Extension, ".")
	default:
		converted.Kind, converted.Extension = kb.Document, "txt"
	}
	return converted
}

type entryReply struct {
	Entry entry `json:"entry"`
}

func (r entryReply) complete() bool { return r.Entry.dated() }
func (entryReply) fields() string   { return paths("entry", entryFields) }

type entryList struct {
	Entries []entry `json:"entries"`
	Next    string  `json:"next_page_token"`
}

func (l entryList) complete() bool {
	return len(l.Entries) == 0 || slices.ContainsFunc(l.Entries, entry.dated)
}
func (entryList) fields() string { return paths("entries", entryFields) + ",next_page_token" }

// listEntries fetches one page of any tool that lists entries.
func (b *Backend) listEntries(ctx context.Context, tool string, args Args) ([]entry, string, error) {
	list, err := callFull[entryList](ctx, b, tool, args)
	if err == nil && slices.ContainsFunc(list.Entries, func(e entry) bool { return e.ID == "" }) {
		err = b.client.lacking(tool, "an entry's id")
	}
	return list.Entries, list.Next, err
}

// Children implements kb.Backend. They come in the order that the space's editors gave them.
func (b *Backend) Children(ctx context.Context, parent kb.Entry) ([]kb.Entry, error) {
	const tool = "entry_list_children"
	entries, err := collect(tool, entry.key, func(token string) ([]entry, string, error) {
		return b.listEntries(ctx, tool, paged(Args{"parent_id": parent.ID}, token))
	})
	if err != nil {
		return nil, err
	}
	children := make([]kb.Entry, 0, len(entries))
	for _, child := range entries {
		if child.DeletedAt == 0 {
			child.ParentID, child.SpaceID = parent.ID, cmp.Or(child.SpaceID, parent.SpaceID)
			children = append(children, child.toKB())
		}
	}
	return children, nil
}

// Entry implements kb.Locator.
func (b *Backend) Entry(ctx context.Context, id string) (kb.Entry, error) {
	const tool = "entry_describe_entry"
	reply, err := callFull[entryReply](ctx, b, tool, Args{"entry_id": id})
	switch {
	case err != nil:
		return kb.Entry{}, err
	case reply.Entry.ID == "":
		return kb.Entry{}, b.client.lacking(tool, "the entry")
	case reply.Entry.DeletedAt != 0:
		return kb.Entry{}, &Error{Kind: NotFound, Tool: tool}
	}
	return reply.Entry.toKB(), nil
}

// Ancestors implements kb.Locator.
func (b *Backend) Ancestors(ctx context.Context, id string) ([]kb.Entry, error) {
	entries, _, err := b.listEntries(ctx, "entry_list_parents", Args{"entry_id": id})
	if err != nil {
		return nil, err
	}
	var ancestors []kb.Entry
	for _, ancestor := range entries {
		if ancestor.ID != id { // The list may end with the entry itself.
			ancestors = append(ancestors, ancestor.toKB())
		}
	}
	return ancestors, nil
}
