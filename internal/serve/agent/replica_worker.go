package agent

import (
	"context"
	"crypto/sha256"
	"sync"

	"lx/internal/app/session"
	"lx/internal/base/state"
	"lx/internal/base/state/relay"
	"lx/shell"
)

const (
	// stateTopic is a question of package relay, and its answer.
	stateTopic = "state"

	// maxSharedFiles bounds the /tmp and /home/user of a session that replicas share,
	// and maxSharedOutputs how much of that is for outputs that were cut.
	maxSharedFiles   = 32 << 20
	maxSharedOutputs = 4 << 20
)

// stateDesk lets workers use the server's connections to the database.
func stateDesk(store state.Store) Desk {
	var mu sync.Mutex
	hosts := map[context.Context]*relay.Host{}
	return func(life context.Context, question []byte) ([]byte, error) {
		mu.Lock()
		host := hosts[life]
		if host == nil {
			host = relay.NewHost(life, store)
			hosts[life] = host
			context.AfterFunc(life, func() {
				mu.Lock()
				defer mu.Unlock()
				delete(hosts, life)
			})
		}
		mu.Unlock()
		return host.Answer(question), nil
	}
}

// sharedState is a worker's way to that desk.
func (a *asker) sharedState() state.Store {
	return relay.Store(func(question []byte) ([]byte, error) { return a.ask(context.Background(), stateTopic, question) })
}

// leftover is a session as a script has left it, or why it cannot be stored.
type leftover struct {
	Snapshot []byte `json:",omitempty"`
	Error    string `json:",omitempty"`
	// Unrestored says that the script has not run, and the session is of no use.
	Unrestored bool `json:",omitempty"`
}

// mirror runs the scripts of a session that replicas share, and tells which of them change it.
type mirror struct {
	session.Capture
	started bool
	// sum is that of the latest snapshot.
	sum [sha256.Size]byte
}

// run returns no leftover if the script has left the session as it was.
func (m *mirror) run(next job) (session.Result, *leftover) {
	var note string
	if !m.started {
		var err error
		if note, err = m.restore(next); err != nil {
			return failure(statusUnavailable, "the call did not run: %v", err), &leftover{Unrestored: true}
		} else if m.started = true; note == "" {
			m.change(next.ctx)
		}
	}
	result := m.Run(next.ctx, shell.Script{Text: next.script})
	result.Stderr = note + result.Stderr
	return result, m.change(next.ctx)
}

func (m *mirror) restore(first job) (note string, err error) {
	if len(first.restore) == 0 {
		return "", nil
	}
	saved, err := decodeSnapshot(first.restore)
	if err != nil {
		return "", err
	}
	return saved.restore(first.ctx, m.Session.Shell)
}

func (m *mirror) change(ctx context.Context) *leftover {
	taken, err := takeSnapshot(context.WithoutCancel(ctx), m.Session.Shell, maxSharedFiles)
	if err != nil {
		return &leftover{Error: err.Error()}
	}
	taken.State = append(taken.State, m.Session.Settings()...)
	data, before := taken.encode(), m.sum
	if m.sum = sha256.Sum256(data); m.sum == before {
		return nil
	}
	return &leftover{Snapshot: data}
}
