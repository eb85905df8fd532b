package emulator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// The service's error codes.
const (
	codeTokenExpired     = 41
	codeBadArguments     = 51
	codeNotFound         = 71
	codeInternal         = 101
	codeForbidden        = 403
	codeTooManyCalls     = 429
	codeNoDownload       = 10066
	codeExtensionChanged = 50021017
	codeImportTooOften   = 50130003
)

// serviceError is a failure that is reported in an envelope.
type serviceError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *serviceError) Error() string { return e.Message }

func invalid(format string, values ...any) error {
	return &serviceError{codeBadArguments, "validation error: " + fmt.Sprintf(format, values...)}
}

func notFound(what, id string) error {
	return &serviceError{codeNotFound, fmt.Sprintf("no %s %q", what, id)}
}

func forbidden() error { return &serviceError{codeForbidden, "no permission"} }

// object is a JSON object on its way out.
type object = map[string]any

// Besides an envelope's data, a tool can answer with one of these.
type (
	// encoded is data that is JSON already.
	encoded []byte
	// bare is JSON with no envelope.
	bare object
	// plain is text that is not JSON.
	plain string
)

// request is one tool call, made with the library locked.
type request struct {
	*library
	*visit
	arguments
	at    moment
	write bool
}

func (s *Server) newMCPServer() *server.MCPServer {
	hooks := &server.Hooks{}
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
		list.Tools = slices.DeleteFunc(slices.Clone(list.Tools), func(listed mcp.Tool) bool {
			tool := toolsByName()[listed.Name]
			return !visitOf(ctx).shows(tool) || !visitOf(ctx).documents(tool)
		})
	})
	hooks.AddAfterInitialize(func(_ context.Context, _ any, _ *mcp.InitializeRequest, result *mcp.InitializeResult) {
		result.ProtocolVersion = protocolVersion
	})
	mcpServer := server.NewMCPServer("lexiang-emulator", "1", server.WithToolCapabilities(false), server.WithRecovery(), server.WithHooks(hooks))
	for _, tool := range toolsByName() {
		mcpServer.AddTool(tool.definition(), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return s.dispatch(visitOf(ctx)), nil
		})
	}
	addResources(mcpServer)
	return mcpServer
}

// offers reports whether the server has a tool at all.
func (v *visit) offers(t *tool) bool {
	if t == nil {
		return false
	}
	switch t.name {
	case "entry_delete_entry":
		return !v.switches.NoDelete
	case "entry_import_content_to_entry":
		return !v.switches.NoImport
	case "block_fetch_page", "block_update_page":
		return !v.switches.Early
	}
	return true
}

// documents reports whether the meta tools admit to a tool.
func (v *visit) documents(t *tool) bool { return v.offers(t) && t.category != unlisted }

// shows reports whether a tool can be called by its own name.
func (v *visit) shows(t *tool) bool {
	switch {
	case v.switches.Early, t.category == meta, t.name == "whoami":
		return true
	case v.preset == "search":
		return strings.HasPrefix(t.name, "search_kb_")
	}
	return v.preset == "knowledge" || v.preset == "all" || v.preset == "full"
}

func (s *Server) dispatch(v *visit) *mcp.CallToolResult {
	tool := toolsByName()[v.tool]
	switch {
	case tool != nil && !v.wrapped && !v.shows(tool):
		return mcp.NewToolResultText("tool is not allowed: " + v.tool)
	case !v.offers(tool):
		return mcp.NewToolResultError("tool not found: " + v.tool)
	}
	args, err := tool.parse(v.args)
	if err != nil {
		return errorResult(err)
	}
	data, err := s.run(tool, &request{library: &s.library, visit: v, arguments: args, write: tool.write})
	if err != nil {
		return errorResult(err)
	}
	text, err := format(data, newSelection(args.Fields, v.switches.Early))
	if err != nil {
		return errorResult(err)
	}
	return mcp.NewToolResultText(text)
}

func (s *Server) run(tool *tool, r *request) (any, error) {
	if tool.write {
		s.mu.Lock()
		defer s.mu.Unlock()
	} else {
		s.mu.RLock()
		defer s.mu.RUnlock()
	}
	r.at = moment{now: r.switches.Now(), lag: r.switches.ReadLag, user: r.switches.User}
	return tool.run(r)
}

func format(data any, fields selection) (string, error) {
	var text []byte
	var err error
	switch data := data.(type) {
	case plain:
		return string(data), nil
	case bare:
		text, err = json.Marshal(data)
		return string(text), err
	case encoded:
		text = data
	default:
		text, err = json.Marshal(data)
	}
	if err == nil {
		text, err = fields.apply(text)
	}
	return envelope(text), err
}

func envelope(data []byte) string {
	return `{"code":0,"message":"ok","request_id":"emulated","data":` + string(data) + "}"
}

// errorResult sets isError for only some codes: a client must read the code either way.
func errorResult(err error) *mcp.CallToolResult {
	failure, ok := errors.AsType[*serviceError](err)
	if !ok {
		failure = &serviceError{codeInternal, err.Error()}
	}
	result := mcp.NewToolResultText(string(must(json.Marshal(failure))))
	result.IsError = failure.Code == codeBadArguments
	return result
}

// view is an entry as this call sees it: only reads lag.
func (r *request) view(n *node) *state {
	if r.write {
		return &n.state
	}
	return n.seen(r.at.now)
}

func (r *request) entry(id string) (*node, error) { return r.accessible(r.nodes[id], "entry", id) }

func (r *request) accessible(n *node, what, id string) (*node, error) {
	switch {
	case n != nil && n.deleted && r.view(n).deleted && r.switches.GoneIsDenied:
		return nil, forbidden()
	case n == nil || r.view(n).deleted:
		return nil, notFound(what, id)
	case n.forbidden():
		return nil, forbidden()
	}
	return n, nil
}

func (r *request) pageEntry() (*node, error) {
	n, err := r.entry(r.EntryID)
	if err == nil && n.kind != typePage {
		return nil, invalid("entry_id: not a page")
	}
	return n, err
}
