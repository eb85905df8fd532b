// Package chattest is a scripted language model for tests. It speaks OpenAI's
// protocol and Anthropic's, and refuses a conversation that their docs forbid.
package chattest

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
)

// Reply is what the model does with one request.
type Reply struct {
	Text  string
	Calls []Call
	// Thinking goes before the text.
	Thinking string
	// Length ends the reply as if at a limit on its tokens.
	Length bool
	// Tokens is the count of the input, and of the output. With 0, OpenAI's protocol reports none.
	Tokens int

	// Status, unless 0, refuses the request with Text as its message and Header as its headers.
	Status int
	Header http.Header
	// Hang, Cut and Overload end the stream after its text: in silence, by closing it, and with an error.
	Hang, Cut, Overload bool
	// Before, unless nil, runs when the request has come.
	Before func()
}

// Call is a use of a tool.
type Call struct{ ID, Name, Arguments string }

// Run is a reply that runs commands.
func Run(commands ...string) (reply Reply) {
	for _, command := range commands {
		arguments, _ := json.Marshal(map[string]string{"command": command})
		reply.Calls = append(reply.Calls, Call{fmt.Sprint("call_", rand.Uint32()), "bash", string(arguments)})
	}
	return reply
}

// Server gives its replies in order.
type Server struct {
	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// Script replaces the replies, and forgets the requests so far.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies, s.requests = replies, nil
}

// Requests returns those that have come.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *Server) next(request Request, err error) (reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if err != nil {
		return Reply{Status: http.StatusBadRequest, Text: err.Error()}
	} else if len(s.replies) == 0 {
		return Reply{Status: http.StatusBadRequest, Text: "the script has no more replies"}
	}
	reply, s.replies = s.replies[0], s.replies[1:]
	return reply
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	anthropic := r.URL.Path == "/v1/messages"
	if !anthropic && r.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, r)
		return
	}
	reply := s.next(parse(r.Header, body, anthropic))
	if reply.Before != nil {
		reply.Before()
	}
	if reply.Status != 0 {
		for name, values := range reply.Header {
			w.Header()[name] = values
		}
		w.WriteHeader(reply.Status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": reply.Text}})
		return
	}
	events := openAIEvents(reply)
	if anthropic {
		events = anthropicEvents(reply)
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	// The pieces end anywhere, even within a character.
	sizes := rand.New(rand.NewPCG(1, uint64(len(events))))
	for len(events) > 0 {
		size := min(len(events), 1+sizes.IntN(60))
		_, _ = io.WriteString(w, events[:size])
		w.(http.Flusher).Flush()
		events = events[size:]
	}
	if reply.Hang {
		<-r.Context().Done()
	}
}

type object = map[string]any

// pieces cuts a text into runs of a few characters.
func pieces(text string) (all []string) {
	for runes := []rune(text); len(runes) > 0; runes = runes[min(7, len(runes)):] {
		all = append(all, string(runes[:min(7, len(runes))]))
	}
	return all
}

func openAIEvents(reply Reply) string {
	var out strings.Builder
	send := func(event object) {
		data, _ := json.Marshal(event)
		fmt.Fprintf(&out, ": keep-alive\n\ndata: %s\n\n", data)
	}
	delta := func(delta object, finish any) {
		send(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	delta(object{"role": "assistant", "reasoning_content": reply.Thinking}, nil)
	for _, piece := range pieces(reply.Text) {
		delta(object{"content": piece}, nil)
	}
	if reply.Overload {
		send(object{"error": object{"type": "server_error", "message": "Overloaded"}})
	}
	if reply.Hang || reply.Cut || reply.Overload {
		return out.String()
	}
	finish := "stop"
	// The calls are opened first, so that their pieces can be told apart only by the index.
	for i, call := range reply.Calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name}}}}, nil)
	}
	for i, call := range reply.Calls {
		for _, piece := range pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		}
	}
	if reply.Length {
		finish = "length"
	}
	if delta(object{}, finish); reply.Tokens > 0 {
		send(object{"choices": []object{}, "usage": object{"prompt_tokens": reply.Tokens, "completion_tokens": reply.Tokens}})
	}
	return out.String() + "data: [DONE]\n\n"
}

func anthropicEvents(reply Reply) string {
	var out strings.Builder
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(&out, "event: %s\r\ndata: %s\r\n\r\n", kind, data)
	}
	index := 0
	block := func(start object, kind, field, text string) {
		send("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range pieces(text) {
			send("content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
		}
		if kind == "thinking_delta" {
			send("content_block_delta", object{"index": index, "delta": object{"type": "signature_delta", "signature": "signed"}})
		}
		send("content_block_stop", object{"index": index})
		index++
	}
	send("message_start", object{"message": object{"role": "assistant", "content": []object{}, "usage": object{"input_tokens": reply.Tokens, "output_tokens": 0}}})
	send("ping", object{})
	if reply.Thinking != "" {
		block(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", reply.Thinking)
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	if reply.Overload {
		send("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
	}
	if reply.Hang || reply.Cut || reply.Overload {
		return out.String()
	}
	finish := "end_turn"
	for _, call := range reply.Calls {
		finish = "tool_use"
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	if reply.Length {
		finish = "max_tokens"
	}
	send("message_delta", object{"delta": object{"stop_reason": finish}, "usage": object{"output_tokens": reply.Tokens}})
	send("message_stop", object{})
	return out.String()
}
