package lexiang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	toolWhoami   = "whoami"
	toolCallTool = "call_tool"
)

// ReadOnly reports whether a call is known to change nothing. call_tool counts
// as the tool that it wraps, and a tool that we do not know counts as a write.
// So does space_describe_personal_space, which creates what it does not find.
func ReadOnly(tool string, args Args) bool {
	switch tool {
	case toolCallTool:
		wrapped, _ := args["tool_name"].(string)
		arguments, _ := args["arguments"].(Args)
		return ReadOnly(wrapped, arguments) && !namesAnotherTool(args)
	case "block_convert_content_to_blocks", "block_describe_block", "block_fetch_page", "block_list_block_children",
		"draft_describe_markdown_draft", "knowledge_tag_list_entry_tags", "smartsheet_describe_record", "smartsheet_fetch", "smartsheet_list",
		"entry_describe_ai_parse_content", "entry_describe_entry", "entry_list_children",
		"entry_list_latest_entries", "entry_list_parents", "entry_list_recently_entries",
		"file_describe_file", "file_describe_revision", "file_download_file", "file_list_revisions",
		"get_ppt_task", "search_kb_embedding_search", "search_kb_search", "search_staff",
		"space_describe_space", "space_list_recently_spaces", "space_list_spaces",
		"team_describe_team", "team_list_frequent_teams", "team_list_teams",
		"tx_meeting_describe_tx_meeting_record", "tx_meeting_list_tx_meeting_records", "tx_meeting_search_tx_meeting_records":
		return true
	}
	// Comments are listed by verb, so that a tool added to write one does not count as a read.
	families := []string{"comment_describe_", "comment_list_", "knowledge_user_defined_field_list_", "smartsheet_list_", "translation_describe_"}
	return isMeta(tool) || slices.ContainsFunc(families, func(prefix string) bool { return strings.HasPrefix(tool, prefix) })
}

// namesAnotherTool reports whether a server that ignores case in names could read a second tool_name.
func namesAnotherTool(args Args) bool {
	for name := range args {
		if name != "tool_name" && strings.EqualFold(name, "tool_name") {
			return true
		}
	}
	return false
}

// isMeta reports whether tool is one of those that the service never hides.
func isMeta(tool string) bool {
	switch tool {
	case toolWhoami, toolCallTool, "get_tool_schema", "lexiang_fetch", "lexiang_search", "list_tool_categories", "search_tools":
		return true
	}
	return false
}

// visibility remembers whether the server hides its tools. One call goes
// first to find out, so that a crowd of calls is not refused and sent again.
type visibility struct {
	scout    chan struct{} // held by the call that is finding out
	known    chan struct{} // closed once it has
	announce sync.Once
	hidden   atomic.Bool
}

func toolRequest(tool string, args Args, read func(text []byte) *Error) request {
	if args == nil {
		args = Args{}
	}
	return request{
		name:   tool,
		method: mcp.MethodToolsCall,
		params: Args{"name": tool, "arguments": args},
		write:  !ReadOnly(tool, args) && !opensUpload(tool),
		read: func(result []byte) *Error {
			text, failure := toolText(result)
			if failure != nil {
				return failure
			}
			return read(text)
		},
	}
}

// wrapped is the same tool call made through call_tool.
func (r request) wrapped(args Args) request {
	if args == nil {
		args = Args{}
	}
	r.params = Args{"name": toolCallTool, "arguments": Args{"tool_name": r.name, "arguments": args}}
	return r
}

func (c *Client) callTool(ctx context.Context, tool string, args Args, read func(text []byte) *Error) error {
	if err := refuseDraftTool(tool, args); err != nil {
		return err
	}
	start := time.Now()
	direct := toolRequest(tool, args, read)
	if isMeta(tool) {
		return c.finish(ctx, tool, start, c.do(ctx, direct))
	}
	failure, sent := c.tryDirectly(ctx, direct)
	if !sent {
		failure = c.do(ctx, direct.wrapped(args))
	}
	if !sent && lacksCallTool(failure) {
		// The server no longer works as it did when we learned that it hides tools.
		c.visibility.hidden.Store(false)
		failure = c.do(ctx, direct)
	}
	return c.finish(ctx, tool, start, failure)
}

// refuseDraftTool keeps a writer from the service's own drafts, which would lose the text and call that success.
func refuseDraftTool(tool string, args Args) error {
	if tool == toolCallTool {
		tool, _ = args["tool_name"].(string)
	}
	if strings.HasPrefix(tool, "draft_") && !ReadOnly(tool, nil) {
		return fmt.Errorf("%s is reported to succeed without writing the page, so lx does not call it; edit the page's file and push, or use 'lx block'", oneLine(tool))
	}
	return nil
}

func lacksCallTool(failure *Error) bool {
	return failure != nil && failure.Is(errors.ErrUnsupported) && (strings.Contains(failure.Message, toolCallTool) || failure.Code == codeRPCNoMethod)
}

// tryDirectly calls a tool by its own name, unless the server turns out to hide tools.
func (c *Client) tryDirectly(ctx context.Context, req request) (failure *Error, sent bool) {
	v := &c.visibility
	select {
	case <-v.known:
	case v.scout <- struct{}{}:
		defer v.announce.Do(func() { close(v.known) })
	case <-ctx.Done():
		return &Error{Kind: Canceled, Tool: req.name, cause: context.Cause(ctx)}, true
	}
	if v.hidden.Load() {
		return nil, false
	}
	if failure = c.do(ctx, req); failure != nil && failure.Kind == hidden {
		v.hidden.Store(true)
		return nil, false
	}
	return failure, true
}

// Tool is a tool as tools/list describes it.
type Tool struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
}

// Tools lists the tools that the server shows. It may accept others: the
// tools list_tool_categories and get_tool_schema describe the hidden ones.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	return collect(string(mcp.MethodToolsList), func(t Tool) string { return t.Name }, func(cursor string) ([]Tool, string, error) {
		page, err := ask[struct {
			Tools []Tool `json:"tools"`
			Next  string `json:"nextCursor"`
		}](ctx, c, mcp.MethodToolsList, mcp.PaginatedParams{Cursor: mcp.Cursor(cursor)})
		return page.Tools, page.Next, err
	})
}
