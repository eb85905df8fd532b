package agent

import (
	"context"
	"slices"
	"sync"
	"time"

	"lx/internal/app/session"
	"lx/vfs/draft"
)

// SecretVariable holds what a many-user server encrypts its users' tokens with.
const SecretVariable = "LX_SERVER_SECRET"

// StateVariable holds the URL of the database that replicas share, which may have a password.
const StateVariable = "LX_STATE"

// Landlord is what a many-user server does for the [Server] of one user, whose sessions then share a process.
type Landlord interface {
	// Token returns the user's token for the source: another than refused, if one can be had.
	Token(ctx context.Context, refused string) (string, error)
	// AwaitTurn returns when the source may be called.
	AwaitTurn(ctx context.Context) error
	// Admit returns when a script may start. done is called at its end.
	Admit(ctx context.Context) (done func(), err error)
	// Record is told of each script that has ended or was refused.
	Record(Run)
}

// Run is what became of one script.
type Run struct {
	Session draft.Author
	Script  string
	Start   time.Time
	Status  int
	Pushed  []Pushed
}

// WasStopped reports whether lx ended the script, at a limit or for its caller.
func (r Run) WasStopped() bool {
	return slices.Contains([]int{session.StatusTimeout, session.StatusOverLimit, session.StatusInterrupted, statusKilled}, r.Status)
}

// Pushed is one change that the source has taken.
type Pushed struct {
	Action string `json:"action"`
	Path   string `json:"path"`
	From   string `json:"from,omitempty"`
}

func landlordDesks(landlord Landlord) map[string]Desk {
	return map[string]Desk{
		tokenTopic: func(ctx context.Context, refused []byte) ([]byte, error) {
			token, err := landlord.Token(ctx, string(refused))
			return []byte(token), err
		},
		turnTopic: func(ctx context.Context, _ []byte) ([]byte, error) { return nil, landlord.AwaitTurn(ctx) },
	}
}

// recorded runs a script, and tells the landlord, if there is one.
func (s *Server) recorded(ctx context.Context, script string, run func(context.Context) (session.Result, bool)) (session.Result, bool) {
	if s.landlord == nil {
		return run(ctx)
	}
	start, pushes := time.Now(), new(pushLog)
	result, ok := run(context.WithValue(ctx, pushLogKey{}, pushes))
	s.landlord.Record(Run{draft.AuthorOf(ctx), script, start, result.Status, pushes.all()})
	return result, ok
}

// Review runs a script for the user in person, in a session of its own that has the command review.
func (s *Server) Review(ctx context.Context, script string) session.Result {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(s.life, stop)()
	result, _ := s.recorded(draft.WithAuthor(ctx, "browser"), script, func(ctx context.Context) (session.Result, bool) {
		if err := s.pool.shared.Look(); err != nil { // An earlier request's look may be from before the latest change.
			return failure(statusUnavailable, "%v", err), false
		}
		c, err := s.launcher.open(true)
		if err != nil {
			return failure(statusKilled, "%v", err), false
		}
		defer c.close()
		return c.run(ctx, script)
	})
	return result
}

// Sessions counts those that are open.
func (s *Server) Sessions() int {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	return len(s.pool.sessions)
}

// pushLog collects what one script pushes.
type pushLog struct {
	mu     sync.Mutex
	pushed []Pushed
}

type pushLogKey struct{}

// pushLogOf returns nil where no record is kept, and then no worker reports a push.
func pushLogOf(ctx context.Context) *pushLog {
	log, _ := ctx.Value(pushLogKey{}).(*pushLog)
	return log
}

func (l *pushLog) add(one Pushed) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pushed = append(l.pushed, one)
}

func (l *pushLog) all() []Pushed {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.pushed)
}
