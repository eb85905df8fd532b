package agent

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"lx/internal/app/skills"
)

// prompts offers the enabled skills as MCP prompts.
type prompts struct {
	library *skills.Library
	mu      sync.Mutex
}

// hooks read the library before each request for prompts, so that a skill is
// offered as soon as it is approved, and not once it is disabled.
func (p *prompts) hooks() *server.Hooks {
	hooks := &server.Hooks{}
	hooks.AddBeforeListPrompts(func(ctx context.Context, _ any, _ *mcp.ListPromptsRequest) { p.offer(server.ServerFromContext(ctx)) })
	hooks.AddBeforeGetPrompt(func(ctx context.Context, _ any, _ *mcp.GetPromptRequest) { p.offer(server.ServerFromContext(ctx)) })
	return hooks
}

func (p *prompts) offer(to *server.MCPServer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	stale := to.ListPrompts()
	for _, skill := range p.library.Enabled() {
		delete(stale, skill.Name)
		message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(skill.Body()))
		to.AddPrompt(mcp.NewPrompt(skill.Name, mcp.WithPromptDescription(skill.Description)),
			func(context.Context, mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				return mcp.NewGetPromptResult(skill.Description, []mcp.PromptMessage{message}), nil
			})
	}
	to.DeletePrompts(slices.Collect(maps.Keys(stale))...)
}
