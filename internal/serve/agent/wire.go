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

// The server and a worker talk in lines of JSON, over the worker's standard input
// and output. The first line is the setup, so a token is in neither the worker's
// arguments nor its environment. Then come orders, and the reports on them.

type setup struct {
	Source source.Options
	Limits shell.Limits
	Budget int
	// Token is the value of source.TokenVariable.
	Token string
	// SharedDemo sends the demo's requests to the server, which holds the one copy.
	SharedDemo bool
	// Replica says that the state is the server's to keep, and that sessions are stored after each change.
	Replica bool
}

// order is something for a session to do, or the answer to a question.
type order struct {
	Session int `json:",omitempty"`
	// Open starts the session, and Close ends it. A Reviewer's is a person's, and has the command review.
	Open     bool `json:",omitempty"`
	Reviewer bool `json:",omitempty"`
	Close    bool `json:",omitempty"`

	Script *string      `json:",omitempty"`
	Author draft.Author `json:",omitempty"`
	// Restore comes with the first script of a replica's session: the snapshot to start from.
	Restore []byte `json:",omitempty"`
	Cancel  bool   `json:",omitempty"`

	Answer *answer `json:",omitempty"`
}

// report with nothing but a Session is its heartbeat.
type report struct {
	Session int             `json:",omitempty"`
	Result  *session.Result `json:",omitempty"`
	Left    *leftover       `json:",omitempty"`
	// Fatal says that the worker ends after this result.
	Fatal  bool    `json:",omitempty"`
	Pushed *Pushed `json:",omitempty"`

	Question *question `json:",omitempty"`
}

// question is for the server's [Desk] of some topic.
type question struct {
	Number int
	Topic  string
	Body   []byte `json:",omitempty"`
}

type answer struct {
	Number int
	Body   []byte `json:",omitempty"`
	Error  string `json:",omitempty"`
}

// heartbeat is how often a worker that runs a script shows that its own watchdog can run too.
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
