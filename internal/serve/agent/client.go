package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// textHiders start the names of the clients that show a model only a result's
// structured content, if it has any: as JSON, with every newline and quote of a page escaped.
var textHiders = []string{"claude-code", "codex"}

// readsOnlyStructured is true of the clients in sdk/. The text would double a result that may be many megabytes.
func readsOnlyStructured(ctx context.Context) bool {
	name := clientName(ctx)
	return name == "lx-python" || name == "lx-node"
}

// isStructured reports whether the client of a request gets structured results.
func (s *Server) isStructured(ctx context.Context) bool {
	name := clientName(ctx)
	if name == "" && s.pool.shared.IsShared() {
		name = sharedClientName(ctx, s.pool.shared)
	}
	return !s.textOnly && !slices.ContainsFunc(textHiders, func(start string) bool { return strings.HasPrefix(name, start) })
}

// clientName comes with each request in later protocol versions, and with the first in earlier ones.
func clientName(ctx context.Context) string {
	if request := server.RequestProtocolInfoFromContext(ctx); request != nil && request.ClientInfo != nil {
		return request.ClientInfo.Name
	}
	if connection, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return connection.GetClientInfo().Name
	}
	return ""
}

// withoutUnusedSchema takes the output schema from a client that gets only text, which would refuse results that lack it.
func (s *Server) withoutUnusedSchema(ctx context.Context, tools []mcp.Tool) []mcp.Tool {
	if s.isStructured(ctx) {
		return tools
	}
	tools = slices.Clone(tools)
	for i := range tools {
		tools[i].OutputSchema, tools[i].RawOutputSchema = mcp.ToolOutputSchema{}, nil
	}
	return tools
}
