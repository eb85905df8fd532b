package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
)

type handler = func(context.Context, params) (any, error)

// member finds a value in JSON by the names that lead to it. It is nil if one is missing.
func member(data json.RawMessage, names ...string) json.RawMessage {
	for _, name := range names {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(data, &members) // Only an object has members.
		data = members[name]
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
func (s *Server) forward(name string, call caller, tool string) handler {
	return func(ctx context.Context, p params) (any, error) {
		data, err := call(ctx, tool, p)
		return object{name: data}, err
	}
}

// members answers with the whole of the list that a tool calls items, under a name.
func (s *Server) members(name, items, tool string) handler {
	return func(ctx context.Context, p params) (any, error) {
		data, err := s.list(ctx, tool, p)
		return object{name: memberOr(data, items, "[]")}, err
	}
}

// describe answers with one member of a tool's data, or with the data if it lacks that.
func (s *Server) describe(name, tool string) handler {
	return func(ctx context.Context, p params) (any, error) {
		data, err := s.call(ctx, tool, p)
		return memberOr(data, name, string(data)), err
	}
}

func (s *Server) whoami(ctx context.Context, _ params) (any, error) {
	user, err := s.call(ctx, "whoami", nil)
	return object{"user": user, "personal_space_id": member(user, "personal_space", "id")}, err
}

func (s *Server) searchStaff(ctx context.Context, p params) (any, error) {
	return s.forward("staff", s.call, "search_staff")(ctx, params{"staff_id": p["keyword"], "fuzzy_search": true})
}

func (s *Server) personalSpace(ctx context.Context, p params) (any, error) {
	return s.describe("space", "space_describe_personal_space")(ctx, params{"is_async": p["is_async"] != false})
}

func (s *Server) content(ctx context.Context, p params) (any, error) {
	data, err := s.call(ctx, "entry_describe_ai_parse_content", p)
	return object{"entry_id": p["entry_id"], "content": memberOr(data, "content", `""`)}, err
}

// createEntry also has the entry's own members in its result, where the VS Code extension looks for them.
func (s *Server) createEntry(ctx context.Context, p params) (any, error) {
	data, err := s.call(ctx, "entry_create_entry", params{"entry_type": p["type"], "parent_entry_id": p["parent_id"], "name": p["name"]})
	if err != nil {
		return nil, err
	}
	var result map[string]json.RawMessage
	if json.Unmarshal(member(data, "entry"), &result) != nil || result == nil {
		return nil, errors.New("the server's reply lacks the entry, which may have been created")
	}
	result["entry"] = data
	return result, nil
}

func (s *Server) moveEntry(ctx context.Context, p params) (any, error) {
	return s.forward("entry", s.call, "entry_move_entry")(ctx, params{"entry_id": p["entry_id"], "parent_id": p["parent_entry_id"]})
}

func (s *Server) search(ctx context.Context, p params) (_ any, err error) {
	if p["limit"], err = p.integer("limit", 30); err != nil {
		return nil, err
	}
	// Editors send kb_doc, which the schema calls doc.
	if cmp.Or(p.text("type"), "kb_doc") == "kb_doc" {
		p["type"] = "doc"
	}
	return s.call(ctx, "search_kb_search", p)
}
