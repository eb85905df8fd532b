package resources

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// Tools calls the tools of one server, for a back end that is made of those. It connects as a [Backend] does.
type Tools struct{ *connector }

// NewTools checks the configuration. It starts no process and makes no request.
func NewTools(config Config) (*Tools, error) {
	connector, err := newConnector(config)
	connector.forTools = true
	return &Tools{connector}, err
}

// Command is the words of the command that runs the server, or nil if it has an address.
func (t *Tools) Command() []string { return t.command }

// Call calls a tool once. A refusal is a result with IsError, so an error means that no answer came.
func (t *Tools) Call(ctx context.Context, tool string, args map[string]any) (result *mcp.CallToolResult, err error) {
	err = t.call(ctx, func(ctx context.Context, server *client.Client) (err error) {
		result, err = server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
		if _, lost := errors.AsType[*transport.Error](err); err != nil && !lost && ctx.Err() == nil {
			result, err = mcp.NewToolResultError(err.Error()), nil
		}
		return err
	})
	return result, err
}

// List returns the server's tools.
func (t *Tools) List(ctx context.Context) (tools []mcp.Tool, err error) {
	err = t.call(ctx, func(ctx context.Context, server *client.Client) error {
		listed, err := server.ListTools(ctx, mcp.ListToolsRequest{})
		if err == nil {
			tools = listed.Tools
		}
		return err
	})
	return tools, err
}
