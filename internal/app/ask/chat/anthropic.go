package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/packages/ssestream"
)

// Of Anthropic's SDK only the reader of events is linked. The rest would slow the start of every call of lx by a tenth.

// anthropicMaxTokens is the limit on a reply, which this protocol requires.
const anthropicMaxTokens = 8192

// Thought is a block of a model's thinking.
type Thought = block

// block is one part of a message, or a piece of one in a stream.
type block struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string `json:"tool_use_id,omitempty"`
	Content   string `json:"content,omitempty"`
	IsError   bool   `json:"is_error,omitempty"`

	Thinking  *string `json:"thinking,omitempty"`
	Signature string  `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`

	Cache *typed `json:"cache_control,omitempty"`
}

type typed struct {
	Type string `json:"type"`
}

type anthropicMessage struct {
	Role    Role    `json:"role"`
	Content []block `json:"content"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicRequest struct {
	Model      string             `json:"model"`
	MaxTokens  int                `json:"max_tokens"`
	Stream     bool               `json:"stream"`
	System     string             `json:"system"`
	Tools      []anthropicTool    `json:"tools"`
	ToolChoice *typed             `json:"tool_choice,omitempty"`
	Messages   []anthropicMessage `json:"messages"`
}

type anthropicUsage struct {
	Input        int `json:"input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	Output       int `json:"output_tokens"`
}

type anthropicEvent struct {
	Type    string
	Index   int
	Message struct{ Usage anthropicUsage }
	Usage   anthropicUsage
	Block   block `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		JSON                      string `json:"partial_json"`
		StopReason                string `json:"stop_reason"`
	}
	Error struct{ Type, Message string }
}

func (c *Client) anthropicRequest(request Request) anthropicRequest {
	wire := anthropicRequest{
		Model: c.settings.Model, MaxTokens: min(request.MaxTokens, anthropicMaxTokens), Stream: true, System: request.System,
		Tools: []anthropicTool{{ToolName, request.ToolDescription, json.RawMessage(toolSchema)}},
	}
	if request.NoCalls {
		wire.ToolChoice = &typed{"none"}
	}
	add := func(role Role, part block) {
		if len(wire.Messages) == 0 || wire.Messages[len(wire.Messages)-1].Role != role {
			wire.Messages = append(wire.Messages, anthropicMessage{Role: role})
		}
		last := &wire.Messages[len(wire.Messages)-1]
		last.Content = append(last.Content, part)
	}
	for _, m := range request.Messages {
		for _, thought := range m.Thoughts {
			add(m.Role, thought)
		}
		if strings.TrimSpace(m.Text) != "" { // A blank block is refused.
			add(m.Role, block{Type: "text", Text: m.Text})
		}
		for _, call := range m.Calls {
			add(Assistant, block{Type: "tool_use", ID: call.ID, Name: ToolName, Input: json.RawMessage(call.sendable())})
		}
		for _, call := range m.Calls {
			add(User, block{Type: "tool_result", ToolUseID: call.ID, Content: call.Result, IsError: call.Failed})
		}
	}
	// Each step sends all the earlier ones again, which costs far less from the provider's cache.
	last := wire.Messages[len(wire.Messages)-1].Content
	last[len(last)-1].Cache = &typed{"ephemeral"}
	return wire
}

func (c *Client) replyOfAnthropic(ctx context.Context, request Request) (Reply, error) {
	body, _ := json.Marshal(c.anthropicRequest(request)) // Its raw parts are valid.
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address.String(), bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	post.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "Anthropic-Version": {"2023-06-01"}}
	if c.settings.Key != "" {
		post.Header.Set("X-Api-Key", c.settings.Key)
	}
	response, err := transport{c}.Do(post)
	if err != nil {
		return Reply{}, err
	}
	events := ssestream.NewDecoder(response)
	defer events.Close()
	var made anthropicReply
	for !made.finished && !made.Cut && events.Next() {
		var event anthropicEvent
		if data := bytes.TrimSpace(events.Event().Data); len(data) == 0 {
			continue
		} else if err := json.Unmarshal(data, &event); err != nil {
			return Reply{}, err
		} else if event.Type == "error" {
			return Reply{}, c.classify(0, event.Error.Type, event.Error.Message)
		}
		made.take(request, event)
	}
	if !made.finished && !made.Cut {
		return Reply{}, cmp.Or(events.Err(), error(c.cutOff()))
	}
	return made.whole(), nil
}

// anthropicReply puts a reply together from its events.
type anthropicReply struct {
	Reply
	blocks   []*growingBlock
	finished bool
}

type growingBlock struct {
	block
	index int
	// body is the text, the thinking or the arguments.
	body strings.Builder
}

func (r *anthropicReply) take(request Request, event anthropicEvent) {
	for _, usage := range []anthropicUsage{event.Message.Usage, event.Usage} {
		r.Usage = Usage{max(r.Usage.Input, usage.Input+usage.CacheWritten+usage.CacheRead), max(r.Usage.Output, usage.Output)}
	}
	delta := event.Delta
	if event.Type == "content_block_start" {
		r.blocks, delta.Text = append(r.blocks, &growingBlock{block: event.Block, index: event.Index}), event.Block.Text
		r.Cut = len(r.blocks) > maxCalls
	}
	for _, b := range r.blocks {
		if b.index == event.Index {
			b.body.WriteString(delta.Text + delta.Thinking + delta.JSON)
			b.Signature += delta.Signature
		}
	}
	if delta.Text != "" {
		request.OnText(delta.Text)
	}
	r.grow(request, delta.Text, delta.Thinking, delta.JSON)
	if reason := delta.StopReason; reason != "" {
		r.finished, r.Declined = true, reason == "refusal"
		r.Cut = r.Cut || reason == "max_tokens" || reason == "model_context_window_exceeded"
	}
}

func (r *anthropicReply) whole() Reply {
	r.Role = Assistant
	for _, b := range r.blocks {
		switch body := b.body.String(); b.Type {
		case "text":
			r.Text += body
		case "tool_use":
			r.Calls = append(r.Calls, Call{ID: b.ID, Name: b.Name, Arguments: cmp.Or(body, string(b.Input))})
		case "thinking":
			r.Thoughts = append(r.Thoughts, Thought{Type: b.Type, Thinking: &body, Signature: b.Signature})
		case "redacted_thinking":
			r.Thoughts = append(r.Thoughts, b.block)
		}
	}
	return r.Reply
}
