package postgres

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"lx/internal/base/state"
)

// The table's id is in each key, so that two installations in one database do not wait for each other.
const (
	lockKey = `hashtextextended($1, 'lx_locks'::regclass::oid::bigint)`
	takeSQL = `INSERT INTO lx_locks SELECT $1::text, $2::text WHERE pg_try_advisory_lock(` + lockKey + `) ON CONFLICT (name) DO UPDATE SET token = $2`
	freeSQL = `WITH gone AS (DELETE FROM lx_locks WHERE name = $1 AND token = $2) SELECT pg_advisory_unlock(` + lockKey + `)`
)

// locks is all the locks of this process. They share a connection, so any number can be held.
type locks struct {
	config *pgx.ConnConfig
	trips  atomic.Int64

	mu sync.Mutex
	// taken has a channel for each name that a goroutine has or is asking the database for, which
	// closes when it lets go. The database would grant one connection the same lock twice.
	taken map[string]chan struct{}

	calling sync.Mutex
	conn    *pgx.Conn
	// down is the last failure to connect, which those who were waiting meanwhile need not repeat.
	down   error
	downAt time.Time
}

func newLocks(config *pgx.ConnConfig) *locks {
	return &locks{config: config, taken: map[string]chan struct{}{}}
}

// take waits for a lock, and returns the token that it is held with. then adds statements to each try.
func (l *locks) take(ctx context.Context, name string, then func(*pgx.Batch)) (token string, err error) {
	if err := l.awaitLocal(ctx, name); err != nil {
		return "", err
	}
	token = rand.Text()
	had := false
	try := func() error {
		var batch pgx.Batch
		batch.Queue(takeSQL, name, token).Exec(func(done pgconn.CommandTag) error {
			had = done.RowsAffected() > 0
			return nil
		})
		then(&batch)
		return l.send(&batch, true)
	}
	err = state.Poll(ctx, 2*time.Millisecond, func() (bool, error) {
		err := try()
		if isBroken(err) {
			err = try()
		}
		return had, failure(err)
	})
	if err != nil {
		l.freeLocal(name)
	}
	return token, err
}

func (l *locks) free(name, token string) {
	var batch pgx.Batch
	batch.Queue(freeSQL, name, token)
	_ = l.send(&batch, false) // A failure ends the connection, and so the lock.
	l.freeLocal(name)
}

func (l *locks) awaitLocal(ctx context.Context, name string) error {
	for {
		l.mu.Lock()
		freed, isTaken := l.taken[name]
		if !isTaken {
			l.taken[name] = make(chan struct{})
		}
		l.mu.Unlock()
		if !isTaken {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *locks) freeLocal(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.taken[name])
	delete(l.taken, name)
}

// send runs a batch. After a failure nobody knows which locks the connection has, so it is closed.
func (l *locks) send(batch *pgx.Batch, mayConnect bool) error {
	asked := time.Now()
	l.calling.Lock()
	defer l.calling.Unlock()
	ctx, stop := context.WithTimeout(context.Background(), answerWithin)
	defer stop()
	if l.conn == nil {
		if !mayConnect || l.downAt.After(asked) {
			return l.down
		}
		if l.conn, l.down = pgx.ConnectConfig(ctx, l.config); l.down != nil {
			l.downAt = time.Now()
			return l.down
		}
	}
	l.trips.Add(1)
	err := l.conn.SendBatch(ctx, batch).Close()
	if err != nil {
		_ = l.conn.Close(ctx)
		l.conn = nil
	}
	return err
}

func (l *locks) close() {
	l.calling.Lock()
	defer l.calling.Unlock()
	if l.conn != nil {
		ctx, stop := context.WithTimeout(context.Background(), connectWithin)
		defer stop()
		_ = l.conn.Close(ctx)
		l.conn = nil
	}
}
