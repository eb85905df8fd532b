package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"lx/internal/base/jsonrpc"
	"lx/kb/lexiang"
)

// members is an object whose values are the service's, and pass through unread.
type members = map[string]json.RawMessage

// member finds a value in JSON by the names that lead to it. It is nil if one is missing.
func member(data json.RawMessage, names ...string) json.RawMessage {
	for _, name := range names {
		var object members
		_ = json.Unmarshal(data, &object) // Only an object has members.
		data = object[name]
	}
	return data
}

func memberOr(data json.RawMessage, name, absent string) json.RawMessage {
	if found := member(data, name); found != nil {
		return found
	}
	return json.RawMessage(absent)
}

// forward answers with a tool's data, under a name.
func forward(name string, call caller, tool string) handler {
	return func(ctx context.Context, args lexiang.Args) (json.RawMessage, error) {
		data, err := call(ctx, tool, args)
		return jsonrpc.Marshal(members{name: data}), err
	}
}

// whole answers with the whole of the list that a tool calls items, under a name.
func (s *Server) whole(name, items, tool string) handler {
	return func(ctx context.Context, args lexiang.Args) (json.RawMessage, error) {
		data, err := s.list(ctx, tool, args)
		return jsonrpc.Marshal(members{name: memberOr(data, items, "[]")}), err
	}
}

// describe answers with one member of a tool's data, or with the data if it lacks that.
func (s *Server) describe(name, tool string) handler {
	return func(ctx context.Context, args lexiang.Args) (json.RawMessage, error) {
		data, err := s.call(ctx, tool, args)
		return memberOr(data, name, string(data)), err
	}
}

func (s *Server) whoami(ctx context.Context, _ none) (members, error) {
	user, err := s.call(ctx, "whoami", nil)
	return members{"user": user, "personal_space_id": member(user, "personal_space", "id")}, err
}

func (s *Server) searchStaff(ctx context.Context, p struct{ Keyword string }) (members, error) {
	staff, err := s.call(ctx, "search_staff", lexiang.Args{"staff_id": p.Keyword, "fuzzy_search": true})
	return members{"staff": staff}, err
}

type personalParams struct {
	Async *bool `json:"is_async"`
}

func (s *Server) personalSpace(ctx context.Context, p personalParams) (json.RawMessage, error) {
	return s.describe("space", "space_describe_personal_space")(ctx, lexiang.Args{"is_async": p.Async == nil || *p.Async})
}

type entryText struct {
	Content json.RawMessage `json:"content"`
	ID      string          `json:"entry_id"`
}

type entryParams struct {
	ID string `json:"entry_id"`
}

func (s *Server) content(ctx context.Context, p entryParams) (entryText, error) {
	data, err := s.call(ctx, "entry_describe_ai_parse_content", lexiang.Args{"entry_id": p.ID})
	return entryText{memberOr(data, "content", `""`), p.ID}, err
}

type createParams struct {
	Type, Name string
	Parent     string `json:"parent_id"`
}

// createEntry also has the entry's own members in its result, where the VS Code extension looks for them.
func (s *Server) createEntry(ctx context.Context, p createParams) (result members, _ error) {
	data, err := s.call(ctx, "entry_create_entry", lexiang.Args{"entry_type": p.Type, "parent_entry_id": p.Parent, "name": p.Name})
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(member(data, "entry"), &result) != nil || result == nil {
		return nil, errors.New("the server's reply lacks the entry, which may have been created")
	}
	result["entry"] = data
	return result, nil
}

type moveParams struct {
	ID     string `json:"entry_id"`
	Parent string `json:"parent_entry_id"`
}

func (s *Server) moveEntry(ctx context.Context, p moveParams) (members, error) {
	data, err := s.call(ctx, "entry_move_entry", lexiang.Args{"entry_id": p.ID, "parent_id": p.Parent})
	return members{"entry": data}, err
}

// search fills in two of the tool's arguments, and passes on the rest.
func (s *Server) search(ctx context.Context, args lexiang.Args) (json.RawMessage, error) {
	p, err := decode[struct {
		Type  string `json:"type"`
		Limit *uint  `json:"limit"`
	}](args)
	if err != nil {
		return nil, err
	}
	if p.Limit == nil {
		args["limit"] = 30
	}
	// Editors send kb_doc, which the schema calls doc.
	if cmp.Or(p.Type, "kb_doc") == "kb_doc" {
		args["type"] = "doc"
	}
	return s.call(ctx, "search_kb_search", args)
}
