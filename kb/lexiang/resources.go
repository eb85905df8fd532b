package lexiang

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// Resource is a document that the server offers beside its tools, such as a guide to them.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	MimeType    string `json:"mimeType,omitempty"`
}

// Resources lists the server's resources.
func (c *Client) Resources(ctx context.Context) ([]Resource, error) {
	return collect(string(mcp.MethodResourcesList), func(r Resource) string { return r.URI }, func(cursor string) ([]Resource, string, error) {
		page, err := ask[struct {
			Resources []Resource `json:"resources"`
			Next      string     `json:"nextCursor"`
		}](ctx, c, mcp.MethodResourcesList, mcp.PaginatedParams{Cursor: mcp.Cursor(cursor)})
		return page.Resources, page.Next, err
	})
}

// ResourcePart is one of a resource's contents, which is either text or bytes.
type ResourcePart struct {
	URI      string `json:"uri"`
	MimeType string `json:"mimeType,omitempty"`
	Text     string `json:"text,omitempty"`
	Blob     []byte `json:"blob,omitempty"`
}

// ReadResource fetches a resource's contents.
func (c *Client) ReadResource(ctx context.Context, uri string) ([]ResourcePart, error) {
	reply, err := ask[struct {
		Contents []ResourcePart `json:"contents"`
	}](ctx, c, mcp.MethodResourcesRead, mcp.ReadResourceParams{URI: uri})
	return reply.Contents, err
}

// ask makes a request of the protocol that is no tool call, and changes nothing.
func ask[Result any](ctx context.Context, c *Client, method mcp.MCPMethod, params any) (result Result, err error) {
	start := time.Now()
	failure := c.do(ctx, request{name: string(method), method: method, params: params, read: func(text []byte) *Error {
		if err := json.Unmarshal(text, &result); err != nil {
			return malformed(err.Error())
		}
		return nil
	}})
	return result, c.finish(ctx, string(method), start, failure)
}
