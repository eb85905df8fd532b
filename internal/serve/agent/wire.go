package agent

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
	"lx/vfs/draft"
)

// The server and a child talk in lines of JSON, over the child's standard input
// and output. The first line is the setup, so a token is in neither the child's
// arguments nor its environment. Then come orders, and the reports on them.

type setup struct {
	Source source.Options
	Limits shell.Limits
	Budget int
	// Token is the value of source.TokenVariable.
	Token string
	// SharedDemo sends the demo's requests to the server, which holds the one copy.
	SharedDemo bool
}

// order is a script with its author, a cancellation or a reply.
type order struct {
	Script *string      `json:",omitempty"`
	Author draft.Author `json:",omitempty"`
	Cancel bool         `json:",omitempty"`
	// Reply is the HTTP response to a report's Request.
	Reply []byte `json:",omitempty"`
}

// report with no field set is a heartbeat.
type report struct {
	Result *session.Result `json:",omitempty"`
	// Fatal says that the child ends after this result.
	Fatal bool `json:",omitempty"`
	// Request is an HTTP request for the shared demo.
	Request []byte `json:",omitempty"`
}

// heartbeat is how often a child that runs a script shows that its own watchdog can run too.
const heartbeat = 500 * time.Millisecond

// sender writes messages for any goroutine.
type sender[T any] struct {
	mu sync.Mutex
	to io.Writer
}

// send drops an error: that the other process has gone is learnt by reading from it.
func (s *sender[T]) send(message T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.NewEncoder(s.to).Encode(message)
}
