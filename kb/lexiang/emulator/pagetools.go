package emulator

import (
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"lx/mdx"
)

// updatePage has the one command of the service's page tool that replaces everything.
func (r *request) updatePage() (any, error) {
	if r.Command != "replace_content" {
		return nil, invalid("command: the emulator has only replace_content")
	}
	root, err := r.pageTree()
	if err != nil {
		return nil, err
	}
	isEmbed := func(block *mdx.Block) bool { return !block.Type.Known() }
	if !r.AllowDeleting && slices.ContainsFunc(slices.Collect(mdx.All(root.Children)), isEmbed) {
		return nil, invalid("allow_deleting_content: is needed to delete an embedded page, database or sheet")
	}
	if r.DryRun {
		return plain("dry run succeeded"), nil
	}
	r.Content, r.ContentType, r.ForceWrite = r.NewStr, "markdown", true
	_, err = editPage((*request).importBlocks)(r)
	return plain("update succeeded"), err
}

// addResources gives the server a guide at an address that the service is known to have. Its text is not the service's.
func addResources(mcpServer *server.MCPServer) {
	const uri, mimeType = "lexiang://docs/block-mdx/v0", "text/markdown"
	guide := mcp.NewResource(uri, "block-mdx", mcp.WithResourceDescription("How pages are written"), mcp.WithMIMEType(mimeType))
	mcpServer.AddResource(guide, func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: mimeType, Text: "The emulator takes Markdown.\n"}}, nil
	})
}
