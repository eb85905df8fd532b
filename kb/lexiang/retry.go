package lexiang

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"lx/kb/internal/pace"
)

const (
	// With one call in ten failing, ten attempts lose one call in ten billion.
	// The waits between them come to less than two seconds.
	maxAttempts = 10
	// connectPatience ends attempts to connect, which may each be slow.
	connectPatience    = time.Second
	maxTimeouts        = 2
	maxThrottleBackoff = 4 * time.Second
	// outageMemory is how long calls fail at once after the server was found unavailable.
	outageMemory  = 3 * time.Second
	probeAttempts = 3
	probeTimeout  = 5 * time.Second
	// hopelessCalls failing in a row are an outage even if whoami answers.
	hopelessCalls = 64
)

// health is what the client's calls have learned about the server.
type health struct {
	// answers counts the calls that the server answered, even with a refusal.
	answers atomic.Int64
	// givenUp counts the calls that ran out of attempts since one last succeeded.
	givenUp atomic.Int64
	outage  atomic.Pointer[outage]
	probing sync.Mutex
}

type outage struct {
	cause Error
	until time.Time
}

func (h *health) knownOutage() *Error {
	if known := h.outage.Load(); known != nil && time.Now().Before(known.until) {
		failure := known.cause
		failure.OutcomeUnknown = false
		return &failure
	}
	return nil
}

// do makes a request, trying again for as long as that is safe and may help.
func (c *Client) do(ctx context.Context, req request) *Error {
	failure := c.retry(ctx, func() *Error {
		if failure := c.health.knownOutage(); failure != nil {
			return failure
		}
		return c.record(c.send(ctx, req))
	})
	if failure == nil {
		c.health.givenUp.Store(0)
	}
	if failure == nil || failure.unavailable {
		return failure
	}
	failure.Tool, failure.address, failure.loginAdvice = req.name, c.address, c.config.LoginAdvice
	if ctx.Err() == nil {
		c.diagnose(ctx, failure)
	}
	return failure
}

// record learns from the outcome of one attempt, and passes it on.
func (c *Client) record(failure *Error) *Error {
	switch {
	case failure == nil || failure.Kind.isAnswer():
		c.health.answers.Add(1)
		c.limiter.Answered()
	case failure.Kind == Throttled:
		c.limiter.Throttled(failure.retryAfter)
	}
	return failure
}

// isAnswer reports whether a working server says this about one request.
func (k Kind) isAnswer() bool {
	return k == Rejected || k == NotFound || k == Denied || k == NoSuchTool || k == hidden || k == TooLarge
}

// diagnose decides whether a final failure concerns the whole server, and if
// so spares the next calls their retries. One broken page must not pass for an
// outage, so where the failure could be either, whoami is asked.
func (c *Client) diagnose(ctx context.Context, failure *Error) {
	switch failure.Kind {
	case BadToken, BadEndpoint, Unreachable, Throttled:
	case Blocked, ServerFault, Malformed, TimedOut:
		if failure.OutcomeUnknown {
			return // A write had one attempt, which proves little.
		}
		answers := c.health.answers.Load()
		c.health.probing.Lock()
		defer c.health.probing.Unlock()
		hopeless := c.health.givenUp.Add(1) >= hopelessCalls || failure.Tool == toolWhoami || c.health.knownOutage() != nil
		if !hopeless && (c.health.answers.Load() != answers || c.probe(ctx)) {
			return
		}
	default:
		return
	}
	failure.unavailable = true
	c.health.outage.Store(&outage{*failure, time.Now().Add(outageMemory)})
}

// probe reports whether the server may be working.
func (c *Client) probe(ctx context.Context) bool {
	brief, cancel := context.WithTimeout(ctx, min(probeTimeout, c.config.Timeout))
	defer cancel()
	req := toolRequest(toolWhoami, nil, func(text []byte) *Error {
		_, failure := parseData[user](text)
		return failure
	})
	for range probeAttempts {
		if failure := c.record(c.send(brief, req)); failure == nil || failure.Kind.isAnswer() {
			return true
		}
	}
	return ctx.Err() != nil
}

func (c *Client) retry(ctx context.Context, attempt func() *Error) *Error {
	patience := patience{start: time.Now(), answers: c.health.answers.Load()}
	for {
		failure := attempt()
		if failure == nil {
			return nil
		}
		wait, again := patience.next(failure, c.health.answers.Load())
		if !again {
			return failure
		}
		if err := c.config.Sleep(ctx, wait); err != nil {
			return &Error{Kind: Canceled, cause: err}
		}
		if stillWanted, ok := ctx.Value(recheckKey{}).(func() bool); ok && !stillWanted() {
			return &Error{Kind: Rejected, Message: "it was not sent again"}
		}
	}
}

type recheckKey struct{}

// WithRecheck has the calls under ctx ask stillWanted before each further attempt,
// since what a write was based on may have changed during the wait.
func WithRecheck(ctx context.Context, stillWanted func() bool) context.Context {
	return context.WithValue(ctx, recheckKey{}, stillWanted)
}

// patience is what one call has been through so far.
type patience struct {
	start                        time.Time
	failures, timeouts, refusals int
	// waited is the time spent throttled since the server last answered anyone.
	waited  time.Duration
	answers int64
}

// next says how long to wait before another attempt, if there is to be one.
func (p *patience) next(failure *Error, answers int64) (wait time.Duration, again bool) {
	if failure.OutcomeUnknown || failure.unavailable {
		return 0, false
	}
	if failure.retryAfter > pace.Patience {
		failure.Message = fmt.Sprint("it asks for a wait of ", failure.retryAfter.Round(time.Second))
		return 0, false
	}
	switch failure.Kind {
	case Throttled:
		return p.nextAfterRefusal(failure.retryAfter, answers)
	case TimedOut:
		p.timeouts++
		again = p.timeouts < maxTimeouts
	case Unreachable:
		again = time.Since(p.start) < connectPatience
	case Blocked, ServerFault, Malformed:
		again = true
	}
	p.failures++
	p.waited += failure.retryAfter
	return failure.retryAfter + pace.Backoff(p.failures, pace.MaxBackoff), again && p.failures < maxAttempts && p.waited <= pace.Patience
}

// nextAfterRefusal keeps a throttled call in the queue while other calls get through.
func (p *patience) nextAfterRefusal(retryAfter time.Duration, answers int64) (time.Duration, bool) {
	if answers != p.answers {
		p.answers, p.waited, p.start = answers, 0, time.Now()
	}
	p.refusals++
	wait := retryAfter + pace.Backoff(p.refusals, maxThrottleBackoff)
	again := max(p.waited, time.Since(p.start)) < pace.Patience
	p.waited += wait
	return wait, again
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, wait time.Duration) error { return pace.Sleep(ctx, wait) }

// finish reports a call to the hook and gives its failure as an error.
func (c *Client) finish(ctx context.Context, tool string, start time.Time, failure *Error) error {
	var err error
	if failure != nil {
		err = failure
	}
	if c.config.OnCall != nil {
		c.config.OnCall(ctx, CallInfo{Tool: tool, Elapsed: time.Since(start), Err: err})
	}
	return err
}
