package agent

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"lx/internal/app/session"
	"lx/internal/base/home"
	"lx/internal/base/state"
)

// A session that replicas share, in format 1, is "sessions-1/KEY", where KEY is a hash of its user's Holder and its name:
//
//	lx shared session 1 NONCE
//	a snapshot, as snapshot.go describes
//
// The nonce is new at each change. With no snapshot, the session has been ended unseen by
// its caller. A session that no call has changed is not stored. Writers hold "KEY.lock".
const (
	sharedSessions      = "sessions-1"
	sharedSessionHeader = "lx shared session 1 "
)

func newSessionHeader() []byte { return []byte(sharedSessionHeader + rand.Text() + "\n") }

// copied is which stored session a slot's child is a copy of.
type copied struct {
	// header is empty if none was stored.
	header []byte
	size   int64
	// spoilt says that the child has changes which were not stored.
	spoilt bool
	// customised says that a command's name may not mean what it usually does.
	customised bool
	touched    time.Time
}

// sharedCall is one call of a session that any replica may have run last.
type sharedCall struct {
	*pool
	turn
	store state.Store
	name  string
	// unlock is nil until the call has the session to itself.
	unlock func()
}

// runShared is run for a replica. The child is only a copy of what is stored, so losing it loses nothing.
func (p *pool) runShared(ctx context.Context, t turn, script string) (result session.Result, ok bool) {
	c := &sharedCall{pool: p, turn: t, store: p.shared.Sub(sharedSessions), name: home.Key(p.holder, t.slot.key)}
	if t.minted {
		c.unlock = func() {} // No one else knows its name yet.
	}
	defer func() {
		if c.unlock != nil {
			p.busy.Go(c.unlock)
		}
		c.keepAlive()
	}()
	// Most calls only search. They need no lock, and can be run again in the rare case that they turn out to.
	for needsLock := !onlyReads(script); ; needsLock = true {
		var err error
		if needsLock {
			err = c.lock(ctx)
		}
		var note string
		if err == nil {
			note, err = c.catchUp()
		}
		if err != nil {
			return failure(statusUnavailable, "the call did not run: %v", err), false
		} else if c.unlock == nil && c.slot.copied.customised {
			continue
		}
		result, ok, err = c.runAndSave(ctx, script)
		if errors.Is(err, errOvertaken) {
			continue
		} else if err != nil {
			result.Remark("the script ran, but its session was not saved: %v. %s", err, stateKept)
			result.Status, ok = max(result.Status, statusUnavailable), false
		}
		if note != "" {
			result.Remark("%s", note)
		}
		return result, ok
	}
}

const (
	statusUnavailable = 1
	stateKept         = "The next call has the directory, variables, functions and /tmp from before this one; drafts are kept."
)

func (c *sharedCall) lock(ctx context.Context) (err error) {
	if c.unlock == nil {
		c.unlock, err = c.store.Lock(ctx, c.name+".lock")
	}
	return err
}

// news returns the stored session, if it is not the one that was copied.
func (c *sharedCall) news(have copied) (data []byte, changed bool, err error) {
	if c.minted {
		return nil, false, nil
	}
	return c.store.Tail(c.name, have.header, have.size)
}

// catchUp gives the slot a child that is a copy of what is stored.
func (c *sharedCall) catchUp() (note string, err error) {
	s := c.slot
	usable := s.child != nil && s.child.alive() && !s.copied.spoilt
	if !usable {
		s.copied = copied{spoilt: true}
	}
	data, changed, err := c.news(s.copied)
	if err != nil || usable && !changed {
		return "", err
	}
	header := data[:bytes.IndexByte(data, '\n')+1]
	now, saved := copied{header: bytes.Clone(header), size: int64(len(data))}, data[len(header):]
	if len(data) > 0 && !bytes.HasPrefix(header, []byte(sharedSessionHeader)) {
		return "", errors.New("the session is damaged, or was saved by a newer lx; use another")
	} else if len(saved) > 0 {
		if now.customised, err = isCustomised(saved); err != nil {
			return "", fmt.Errorf("the session %w; use another", err)
		}
	} else if len(header) > 0 {
		note = "note: this call ran in a new session, since the last was unused for too long (--session-idle), or was ended to make room. " + stateLost
		if c.unlock == nil {
			s.copied.customised = true // Taking the word back needs the lock.
			return "", nil
		} else if err := c.store.Remove(c.name); err != nil {
			return "", err
		}
		now = copied{}
	}
	fresh, err := c.start()
	if err != nil {
		return "", err
	}
	if s.child != nil {
		c.busy.Go(s.child.close) // Only now, since a worker ends with its last session.
	}
	s.child, s.copied, fresh.restore = fresh, now, saved
	return note, nil
}

var errOvertaken = errors.New("another replica has changed the session")

func (c *sharedCall) runAndSave(ctx context.Context, script string) (result session.Result, ok bool, err error) {
	s := c.slot
	if result, ok = s.child.run(ctx, script); !ok {
		s.child = nil
		result.Remark("note: the session was killed. %s", stateKept)
		return result, false, nil
	}
	left := s.child.left
	if s.child.left = nil; left == nil {
		return result, true, nil
	}
	s.copied.spoilt = true
	if left.Unrestored {
		return result, false, nil
	} else if left.Error != "" {
		return result, true, errors.New(left.Error)
	}
	if c.unlock == nil {
		if err := c.lock(ctx); err != nil {
			return result, true, err
		} else if _, changed, err := c.news(s.copied); err != nil {
			return result, true, err
		} else if changed {
			return result, true, errOvertaken
		}
	}
	header := newSessionHeader()
	data := append(bytes.Clone(header), left.Snapshot...)
	if err := c.store.Write(c.name, data); err != nil {
		return result, true, err
	}
	s.copied = copied{header: header, size: int64(len(data)), touched: time.Now()}
	s.copied.customised, _ = isCustomised(left.Snapshot) // It is our own.
	return result, true, nil
}

// keepAlive shows other replicas that the session is in use, and now and then ends those that are not.
func (c *sharedCall) keepAlive() {
	stored := &c.slot.copied
	touch := len(stored.header) > 0 && time.Since(stored.touched) > c.maxIdle/touchesPerIdle
	if touch {
		stored.touched = time.Now()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	tidy := time.Since(c.tidied) > min(tidyEvery, c.maxIdle)
	if tidy {
		c.tidied = time.Now()
	}
	if touch || tidy {
		c.busy.Go(func() {
			if touched := !touch || c.store.Touch(c.name) == nil; touched && tidy {
				tidySessions(c.store, c.maxIdle)
				tidyConnections(c.shared.Sub(sharedConnections))
			}
		})
	}
}
