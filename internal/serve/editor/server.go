package editor

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/base/jsonrpc"
	"lx/kb/lexiang/account"
)

// Server holds one editor's connection.
type Server struct {
	// Options has the account, and what shell/exec mounts and allows.
	Options session.Options
	Version string
	Log     *slog.Logger
	// Die ends the process when a script cannot be stopped.
	Die func(session.Result)

	// These are opened when first needed.
	service *source.Source
	shell   *session.Session
	login   *account.Attempt
}

// method is run once the params that it needs, separated by spaces, are there as strings.
type method struct {
	needs string
	run   handler
}

func (s *Server) methods() map[string]method {
	return map[string]method{
		"initialize": {"", typed(s.initialize)},
		"exit":       {"", typed(func(context.Context, none) (none, error) { return none{}, nil })},

		"auth/status":        {"", typed(s.authStatus)},
		"auth/login":         {"", typed(s.checkLogin)},
		"auth/startOAuth":    {"", typed(s.startOAuth)},
		"auth/completeOAuth": {"", typed(s.completeOAuth)},
		"auth/logout":        {"", typed(s.logout)},

		"contact/whoami":      {"", typed(s.whoami)},
		"contact/searchStaff": {"keyword", typed(s.searchStaff)},
		"team/list":           {"", forward("teams", s.list, "team_list_teams")},
		"team/listFrequent":   {"", forward("teams", s.list, "team_list_frequent_teams")},

		"space/list":       {"", s.whole("spaces", "spaces", "space_list_recently_spaces")},
		"space/listRecent": {"", s.whole("spaces", "spaces", "space_list_recently_spaces")},
		"space/listByTeam": {"team_id", s.whole("spaces", "spaces", "space_list_spaces")},
		"space/describe":   {"space_id", s.describe("space", "space_describe_space")},
		"space/mine":       {"", typed(s.personalSpace)},
		"space/sync":       {"space_id", typed(s.syncSpace)},

		"entry/describe":     {"entry_id", s.describe("entry", "entry_describe_entry")},
		"entry/content":      {"entry_id", typed(s.content)},
		"entry/listChildren": {"parent_id", s.whole("children", "entries", "entry_list_children")},
		"entry/tree":         {"space_id", typed(s.tree)},
		"entry/create":       {"type parent_id name", typed(s.createEntry)},
		"entry/rename":       {"entry_id name", forward("entry", s.call, "entry_rename_entry")},
		"entry/move":         {"entry_id parent_entry_id", typed(s.moveEntry)},
		"entry/syncContent":  {"space_id", typed(s.syncContent)},

		"search":        {"keyword", s.search},
		"search/kb":     {"keyword", forward("results", s.call, "search_kb_search")},
		"file/download": {"file_id", forward("url", s.call, "file_download_file")},
		"shell/exec":    {"command", typed(s.exec)},
	}
}

// isLeftOut is true of the methods of the Rust lx that we lack. They name no tool either.
func isLeftOut(name string) bool {
	return strings.HasPrefix(name, "auth/") || slices.Contains([]string{"space/mount", "space/unmount", "space/changes", "quota/describe"}, name)
}

func (s *Server) dispatch(ctx context.Context, call jsonrpc.Request) (json.RawMessage, error) {
	m, known := s.methods()[call.Method]
	if !known && (strings.Count(call.Method, "/") != 1 || isLeftOut(call.Method)) {
		return nil, jsonrpc.Errorf(jsonrpc.CodeMethod, "method not found: %s", call.Method)
	}
	p, err := parseParams(call.Params, m.needs)
	switch {
	case err != nil:
		return nil, err
	case known:
		return m.run(ctx, p)
	}
	return s.call(ctx, snakeCase(strings.Replace(call.Method, "/", "_", 1)), p)
}

type greeting struct {
	Capabilities capabilities `json:"capabilities"`
	Server       string       `json:"server"`
	Version      string       `json:"version"`
}

type capabilities struct {
	DynamicFallback bool     `json:"dynamicFallback"`
	Methods         []string `json:"methods"`
	Notifications   []string `json:"notifications"`
}

func (s *Server) initialize(context.Context, none) (greeting, error) {
	return greeting{capabilities{true, slices.Sorted(maps.Keys(s.methods())), []string{}}, "lx", s.Version}, nil
}

// close drops all that belongs to the current login. Drafts are already safe.
func (s *Server) close() {
	if s.service != nil {
		s.service.Close()
	}
	if s.shell != nil {
		s.shell.Close()
	}
	if s.login != nil {
		s.login.Close()
	}
	s.service, s.shell, s.login = nil, nil, nil
}
