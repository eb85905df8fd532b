// Package chat has a language model reply to a conversation, over OpenAI's protocol or Anthropic's.
// The model has one tool, which takes a command.
package chat

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"lx/internal/base/modelapi"
)

// ToolName is the name of the one tool.
const ToolName = "bash"

const toolSchema = `{"type":"object","properties":{"command":{"type":"string","description":"The bash script to run."}},"required":["command"]}`

// Role says whose a message is. The values are stored.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is what one side says. Its JSON is stored.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Calls are an assistant's. Each has its result by the time that the message is sent back.
	Calls []Call `json:"calls,omitempty"`
	// Reasoning is what some servers of OpenAI's protocol send beside the text, and want back with the calls.
	Reasoning string `json:"reasoning,omitempty"`
	// Thoughts is the same for Anthropic's protocol. They are signed for one model, so they are not stored.
	Thoughts []Thought `json:"-"`
}

// Call is one use of a tool, as the model wrote it, with what came of it.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Result    string `json:"result"`
	Failed    bool   `json:"failed,omitempty"`
}

// sendable returns the arguments in a form that a server takes back, whatever the model wrote.
func (c Call) sendable() string {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(c.Arguments), &object) != nil || object == nil {
		return "{}"
	}
	return c.Arguments
}

// Request asks for the next message.
type Request struct {
	System, ToolDescription string
	Messages                []Message
	// NoCalls asks for an answer in words.
	NoCalls bool
	// MaxTokens is the most that the reply may have.
	MaxTokens int
	// OnText is given the reply's text as it comes.
	OnText func(string)
	// OnRetry is told why the request will be made again. The text so far is void.
	OnRetry func(cause *Failure, wait time.Duration)
}

// Usage counts tokens.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

// Reply is the model's message.
type Reply struct {
	Message
	// Usage is zero if the server does not count.
	Usage Usage
	// Cut says that the reply has ended at a limit on its length, and Declined that the provider has stopped it.
	Cut, Declined bool
	// size is the bytes that have come.
	size int
}

// BytesPerToken is a guess, for text that no server has counted.
const BytesPerToken = 4

// maxCalls bounds the calls of one reply.
const maxCalls = 256

// grow counts bytes of the reply, and cuts it once they pass the request's limit.
func (r *Reply) grow(request Request, parts ...string) {
	for _, part := range parts {
		r.size += len(part)
	}
	r.Cut = r.Cut || r.size/BytesPerToken > request.MaxTokens || len(r.Calls) > maxCalls
}

// Client is one model on one server.
type Client struct {
	settings Settings
	provider string
	address  *url.URL
	http     http.Client
	// patience is how long the server may be silent, or 0 for no limit.
	patience time.Duration
}

// New makes no call. The server may be silent for as long as patience, unless that is 0.
func New(settings Settings, patience time.Duration) (*Client, error) {
	provider, address, err := settings.resolve()
	if err != nil {
		return nil, err
	}
	return &Client{settings, provider, address, modelapi.Client(), patience}, nil
}

const (
	retries    = 3
	firstPause = time.Second
	// longestPause is the most that is waited at a server's wish.
	longestPause = 2 * time.Minute
)

// Reply asks for the next message, and asks again after a failure that may pass. The error is a *Failure, or that of ctx.
func (c *Client) Reply(ctx context.Context, request Request) (Reply, error) {
	send := c.replyOfOpenAI
	if c.provider == Anthropic {
		send = c.replyOfAnthropic
	}
	for try := 0; ; try++ {
		reply, err := send(ctx, request)
		if err == nil {
			return reply, nil
		} else if ctx.Err() != nil {
			return reply, ctx.Err()
		}
		failure, ok := errors.AsType[*Failure](err)
		if !ok {
			failure = c.failure(BadReply, "sent what is not a reply of the protocol "+c.provider, err.Error())
		}
		wait := firstPause << try
		if failure.retryAfter != nil {
			wait = *failure.retryAfter
		}
		if try == retries || !failure.Kind.mayPass() || wait > longestPause {
			failure.tries = try + 1
			return reply, failure
		}
		request.OnRetry(failure, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

// Key is the key that the server is sent, which no message should hold.
func (c *Client) Key() string { return c.settings.Key }
