package postgres

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"lx/internal/base/state"
)

// maxPart is the most bytes in a row.
const maxPart = 256 << 10

// Store returns the database as one holder of locks sees it.
func (db *DB) Store() state.Store { return state.On(db.newHolder()) }

func (db *DB) newHolder() state.Remote { return &holder{db: db, held: map[string]*lock{}} }

func (h *holder) Apart() state.Backend { return h.db.newHolder() }

func (h *holder) Trips() int64 { return h.db.trips.Load() + h.db.locks.trips.Load() }

// holder is the backend of one [DB.Store].
type holder struct {
	db     *DB
	memory memory

	mu   sync.Mutex
	held map[string]*lock
}

type lock struct {
	token string
	// spoilt says that a call has failed since it was taken. Its holder may have
	// taken that for a missing name, or not know whether a change was made.
	spoilt bool
	// shown counts the changes under way that show the token, and would fail if it were given up.
	shown sync.WaitGroup
}

func (h *holder) Lock(ctx context.Context, name string) (unlock func(), err error) {
	var last *look // Whoever takes a lock goes on to read what it guards.
	token, err := h.db.locks.take(ctx, name, func(batch *pgx.Batch) { last = h.memory.look(batch) })
	if err != nil {
		return nil, err
	}
	h.memory.learn(last)
	h.mu.Lock()
	defer h.mu.Unlock()
	taken := &lock{token: token}
	h.held[name] = taken
	return sync.OnceFunc(func() {
		h.mu.Lock()
		delete(h.held, name)
		h.mu.Unlock()
		h.memory.outdate("", nil) // Others may now change what the lock's look has vouched for.
		taken.shown.Wait()
		h.db.locks.free(name, token)
	}), nil
}

// noted spoils the locks if a call has failed.
func (h *holder) noted(err error) error {
	if errors.Is(err, state.ErrUnavailable) {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, l := range h.held {
			l.spoilt = true
		}
	}
	return err
}

// transact makes the changes that queue adds, unless we have lost one of our locks that guard a name.
func (h *holder) transact(name string, patience time.Duration, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	h.mu.Lock()
	for lockName, l := range h.held {
		if dir := path.Dir(lockName); dir != name && !strings.HasPrefix(name, prefixOf(dir)) {
			continue
		}
		if l.spoilt {
			h.mu.Unlock()
			return errLockLost
		}
		l.shown.Add(1)
		defer l.shown.Done()
		batch.Queue(`SELECT lx_guard($1, $2)`, lockName, l.token)
	}
	h.mu.Unlock()
	queue(&batch)
	defer h.memory.outdate("", nil)
	return h.noted(failure(h.db.send(&batch, patience)))
}

// prefixOf is what the names in a store start with.
func prefixOf(dir string) string {
	if dir == "." {
		return ""
	}
	return dir + "/"
}

// rangeOf returns the bounds of the names in a store. "0" follows "/".
func rangeOf(dir string) (from, before string) {
	if dir == "." {
		return "", "\U0010FFFF"
	}
	return dir + "/", dir + "0"
}

// change runs one statement about a name, and reports whether it met a row.
func (h *holder) change(name, sql string, args ...any) (met bool, err error) {
	err = h.transact(name, answerWithin, func(batch *pgx.Batch) {
		batch.Queue(sql, args...).Exec(func(done pgconn.CommandTag) error {
			met = done.RowsAffected() > 0
			return nil
		})
	})
	return met, err
}

// put is lx_put of schema.sql, for data of any size.
func (h *holder) put(name string, cut *int64, data []byte, mayCreate bool) (size int64, err error) {
	err = h.transact(name, answerWithin+time.Duration(len(data)>>20)*time.Second, func(batch *pgx.Batch) {
		for first := true; first || len(data) > 0; first, cut = false, nil {
			part := data[:min(len(data), maxPart)]
			data = data[len(part):]
			batch.Queue(`SELECT lx_put($1, $2, coalesce($3, ''::bytea), $4)`, name, cut, part, mayCreate).
				QueryRow(func(row pgx.Row) error { return row.Scan(&size) })
		}
	})
	return size, err
}

func (h *holder) Fill(name string, content state.Content, _ bool) (int64, error) {
	var data bytes.Buffer
	if err := content(&data); err != nil {
		return 0, err
	}
	return h.put(name, new(int64), data.Bytes(), true)
}

func (h *holder) Append(name string, data []byte) (int64, error) { return h.put(name, nil, data, true) }

func (h *holder) AppendAt(name string, offset int64, data []byte) error {
	_, err := h.put(name, &offset, data, false)
	return err
}

func (h *holder) Touch(name string) error {
	met, err := h.change(name, `UPDATE lx_names SET modified = now() WHERE name = $1`, name)
	if err == nil && !met {
		return fs.ErrNotExist
	}
	return err
}

func (h *holder) Remove(name string) error {
	_, err := h.change(name, `DELETE FROM lx_names WHERE name = $1`, name)
	return err
}

func (h *holder) RemoveAll(dir string) error {
	from, before := rangeOf(dir)
	_, err := h.change(dir, `DELETE FROM lx_names WHERE name >= $1 AND name < $2`, from, before)
	return err
}

// Sync has nothing to do: every change has been committed.
func (h *holder) Sync([]string) error { return nil }
