package profile

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"lx/kb/resources"
)

// toolLink carries requests to an MCP server.
type toolLink struct{ *resources.Tools }

func newToolLink(config resources.Config) (link, error) {
	tools, err := resources.NewTools(config)
	return toolLink{tools}, err
}

func (l toolLink) prepare(ctx context.Context, r *request, vars variables) (sender, error) {
	args := object{}
	if r.args != nil {
		made, err := r.args.one(ctx, nil, vars)
		if err != nil || made == nil {
			return nil, err
		}
		fields, ok := made.(object)
		if !ok {
			return nil, r.args.errorf("it gives %.60s, where an object is wanted", encode(made))
		}
		maps.Copy(args, fields)
		maps.DeleteFunc(args, func(_ string, v value) bool { return v == nil })
	}
	return func(ctx context.Context) (object, error) {
		result, err := l.Call(ctx, r.tool, args)
		if err == nil {
			return toolReply(result), nil
		} else if strings.Contains(err.Error(), "status 429") { // mcp-go tells of a refusal over HTTP only in words.
			return nil, &failure{verdict: busy, text: err.Error()}
		}
		return nil, &failure{verdict: silent, text: err.Error()}
	}, nil
}

// toolReply has the texts joined, and each block on its own: a text, or the base64 of anything else.
// What the reply does not hold is null, so that it cannot pass for an empty page.
func toolReply(result *mcp.CallToolResult) object {
	var texts []string
	blocks := []value{}
	for _, content := range result.Content {
		var block value = ""
		switch content := content.(type) {
		case mcp.ResourceLink:
			block = nil
		case mcp.TextContent:
			block, texts = content.Text, append(texts, content.Text)
		case mcp.ImageContent:
			block = content.Data
		case mcp.AudioContent:
			block = content.Data
		case mcp.EmbeddedResource:
			if blob, ok := content.Resource.(mcp.BlobResourceContents); ok {
				block = blob.Blob
			} else if text, ok := content.Resource.(mcp.TextResourceContents); ok {
				block, texts = text.Text, append(texts, text.Text)
			}
		}
		blocks = append(blocks, block)
	}
	text := strings.Join(texts, "\n")
	parsed := parseJSON(result.RawStructuredContent)
	if parsed == nil {
		parsed = parseJSON([]byte(text))
	}
	reply := object{"text": text, "blocks": blocks, "json": parsed, "error": result.IsError}
	if texts == nil {
		reply["text"] = nil
	}
	return reply
}

// parseJSON is null for what is not one whole JSON value. Numbers keep all their digits, as ids need.
func parseJSON(data []byte) (parsed value) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.UseNumber()
	if decoder.Decode(&parsed) != nil || decoder.More() {
		return nil
	}
	return parsed
}
