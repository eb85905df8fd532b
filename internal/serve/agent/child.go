package agent

import (
	"context"
	"sync/atomic"
	"time"

	"lx/internal/app/session"
	"lx/vfs/draft"
)

const (
	// silenceLimit is how long a running child may miss heartbeats before it is killed.
	silenceLimit = 20 * time.Second

	statusKilled = 137
)

// child is the server's end of one session in a worker.
type child struct {
	*process
	id int
	// opening closes once the worker has been told of it.
	opening chan struct{}
	results chan report
	beats   chan struct{}
	// pushes takes what the running script pushes.
	pushes atomic.Pointer[pushLog]
	// In a replica, restore is the snapshot that the next script starts from, and left what the last has changed.
	restore []byte
	left    *leftover
}

func (c *child) send(next order) {
	<-c.opening
	next.Session = c.id
	c.orders.send(next)
}

// take never waits, since the worker's other sessions are heard on the same pipe.
func (c *child) take(next report) {
	switch {
	case next.Pushed != nil:
		c.pushes.Load().add(*next.Pushed)
	case next.Result != nil:
		select {
		case c.results <- next:
		default:
		}
	default:
		select {
		case c.beats <- struct{}{}:
		default:
		}
	}
}

// run runs a script. If the process did not survive it, the result says why.
func (c *child) run(ctx context.Context, script string) (result session.Result, survived bool) {
	c.pushes.Store(pushLogOf(ctx))
	sent, restore := make(chan struct{}), c.restore
	c.restore = nil
	go func() {
		// A long script fills the pipe of a child that is stuck, which must not stop us from killing it.
		c.send(order{Script: &script, Author: draft.AuthorOf(ctx), Restore: restore})
		close(sent)
	}()
	silence := time.NewTimer(silenceLimit)
	defer silence.Stop()
	var unheeded <-chan time.Time
	for cancelled := ctx.Done(); ; {
		select {
		case next := <-c.results:
			if next.Fatal {
				c.kill()
			}
			c.left = next.Left
			return *next.Result, !next.Fatal
		case <-c.ended:
			if len(c.results) == 0 {
				return c.postMortem(), false
			}
		case <-c.beats:
			silence.Reset(silenceLimit)
		case <-cancelled:
			cancelled, unheeded = nil, time.After(stopWithin)
			select {
			case <-sent:
				c.send(order{Cancel: true})
			case <-time.After(stopWithin):
			}
		case <-unheeded:
			c.kill()
			return failure(session.StatusInterrupted, "stopped: the script was cancelled, and did not stop in %v", stopWithin), false
		case <-silence.C:
			c.kill()
			return failure(statusKilled, "stopped: the session gave no sign of life for %v", silenceLimit), false
		}
	}
}

func failure(status int, format string, args ...any) session.Result {
	result := session.Result{Status: status}
	result.Remark(format, args...)
	return result
}

func (c *child) close() { c.leave(c) }
