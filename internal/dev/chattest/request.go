package chattest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Request is what the model was sent, in either protocol.
type Request struct {
	Header    http.Header
	Body, Key string
	System    string
	// Questions are the user's texts, and Results those of the tool.
	Questions, Results []string
	// NoCalls says that the model may use no tool.
	NoCalls bool
}

// part is a block of Anthropic's, or what stands for one in OpenAI's protocol.
type part struct {
	Type, Text, ID, Content string
	Input                   json.RawMessage
	ToolUseID               string `json:"tool_use_id"`
}

type message struct {
	Role       string
	Content    json.RawMessage
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Arguments string }
	} `json:"tool_calls"`
}

func (m message) parts() (parts []part) {
	var text string
	if json.Unmarshal(m.Content, &parts) == nil {
		return parts
	} else if _ = json.Unmarshal(m.Content, &text); m.Role == "tool" {
		return []part{{Type: "tool_result", ToolUseID: m.ToolCallID, Content: text}}
	} else if text != "" || len(m.ToolCalls) == 0 {
		parts = append(parts, part{Type: "text", Text: text})
	}
	for _, call := range m.ToolCalls {
		parts = append(parts, part{Type: "tool_use", ID: call.ID, Input: json.RawMessage(call.Function.Arguments)})
	}
	return parts
}

func parse(header http.Header, body []byte, anthropic bool) (Request, error) {
	var wire struct {
		Model, System string
		Stream        bool
		MaxTokens     int             `json:"max_tokens"`
		ToolChoice    json.RawMessage `json:"tool_choice"`
		Tools         []json.RawMessage
		Messages      []message
	}
	err := json.Unmarshal(body, &wire)
	r := Request{Header: header, Body: string(body), System: wire.System, NoCalls: strings.Contains(string(wire.ToolChoice), "none")}
	if r.Key = strings.TrimPrefix(header.Get("Authorization"), "Bearer "); anthropic {
		r.Key = header.Get("X-Api-Key")
	}
	if wire.Model == "" || !wire.Stream || len(wire.Tools) != 1 || anthropic && (wire.MaxTokens < 1 || header.Get("Anthropic-Version") == "") {
		err = cmp.Or(err, errors.New("a required field is missing"))
	}
	// open says of each call whether its result has yet to come.
	open, waiting := map[string]bool{}, 0
	for _, m := range wire.Messages {
		for _, p := range m.parts() {
			_, repeated := open[p.ID]
			switch {
			case p.Type == "text" && (strings.TrimSpace(p.Text) == "" || waiting > 0),
				p.Type == "tool_use" && (p.ID == "" || repeated || !json.Valid(p.Input) || p.Input[0] != '{'),
				p.Type == "tool_result" && (!open[p.ToolUseID] || p.Content == ""),
				m.Role == "assistant" && len(r.Questions) == 0:
				err = cmp.Or(err, fmt.Errorf("a bad or misplaced part of the type %s", p.Type))
			case p.Type == "tool_use":
				open[p.ID], waiting = true, waiting+1
			case p.Type == "tool_result":
				open[p.ToolUseID], waiting, r.Results = false, waiting-1, append(r.Results, p.Content)
			case m.Role == "system":
				r.System = p.Text
			case m.Role == "user":
				r.Questions = append(r.Questions, p.Text)
			}
		}
	}
	if waiting > 0 {
		err = cmp.Or(err, errors.New("a call has no result"))
	}
	return r, err
}
