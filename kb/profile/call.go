package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/internal/base/screen"
	"lx/kb/internal/pace"
	"lx/vfs"
)

const (
	maxAttempts    = 5
	maxBusyBackoff = 4 * time.Second
	// outageMemory is how long calls fail at once after the server was found unavailable.
	outageMemory = 3 * time.Second
)

// verdict is what a reply comes to. A profile's fail gives one of the first seven.
type verdict string

const (
	accepted verdict = "ok"
	gone     verdict = "gone"
	conflict verdict = "conflict"
	exists   verdict = "exists"
	denied   verdict = "denied"
	busy     verdict = "busy"
	expired  verdict = "expired"
	// refused is any other answer of no.
	refused verdict = "refused"
	// broken is a fault of the server, and silent the lack of a reply. A write may still have been made.
	broken verdict = "broken"
	silent verdict = "silent"
)

// failure is a call that has not succeeded.
type failure struct {
	verdict verdict
	text    string
	wait    time.Duration
}

func (f *failure) Error() string { return f.text }

func (f *failure) Is(target error) bool {
	return target == fs.ErrNotExist && f.verdict == gone || target == fs.ErrPermission && f.verdict == denied
}

func failedWith(err error, verdicts ...verdict) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && slices.Contains(verdicts, f.verdict)
}

// call makes one request of a step, and repeats it where that is safe. The reply is nil if the request was left out.
func (s *Server) call(ctx context.Context, step string, r *request, vars variables) (object, error) {
	if r.tool == "" && r.http == nil {
		return object{}, nil
	}
	var stale *session
	writes, started := slices.Contains(writingSteps(), step), time.Now()
	for attempt := 1; ; attempt++ {
		if err := s.knownOutage(ctx); err != nil {
			return nil, err
		}
		current, err := s.joinSession(ctx, step, stale, vars)
		if err != nil {
			return nil, err
		}
		reply, err := s.attempt(ctx, step, r, vars)
		f, failed := errors.AsType[*failure](err)
		if !failed {
			return reply, err
		}
		wait := f.wait + pace.Backoff(attempt, pace.MaxBackoff)
		switch {
		case f.verdict == busy:
			s.limiter.Throttled(f.wait)
			wait = f.wait + pace.Backoff(attempt, maxBusyBackoff)
			if time.Since(started)+wait > pace.Patience {
				return nil, s.down(ctx, fmt.Errorf("%w; it stays too busy, so try again later", f))
			}
		case f.verdict == expired && current != nil && stale == nil:
			stale = current
		case f.verdict == expired:
			return nil, s.down(ctx, fmt.Errorf("%w; %s", f, cmp.Or(s.config.TokenAdvice, "it wants a valid token")))
		case writes || f.verdict != broken && f.verdict != silent:
			return nil, f
		case f.verdict == silent && (attempt == maxAttempts || time.Since(started) > time.Second):
			return nil, s.down(ctx, f)
		case attempt == maxAttempts:
			return nil, f
		}
		if err := pace.Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// joinSession sets $session, after a login if one is due.
func (s *Server) joinSession(ctx context.Context, step string, stale *session, vars variables) (*session, error) {
	if step == "login" {
		return nil, nil
	}
	current, err := s.loggedIn(ctx, stale)
	if current != nil {
		vars["session"] = current.value
	}
	return current, err
}

func (s *Server) attempt(ctx context.Context, step string, r *request, vars variables) (object, error) {
	send, err := s.link.prepare(ctx, r, vars)
	if err != nil || send == nil {
		return nil, err
	}
	if err := s.limiter.Acquire(ctx); err != nil {
		return nil, err
	}
	defer s.limiter.Release()
	if wait := s.turn(); wait > 0 {
		if err := pace.Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
	if err := s.knownOutage(ctx); err != nil {
		return nil, err
	}
	started := time.Now()
	reply, err := send(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, err
	}
	if s.config.Trace != nil && step != "login" {
		s.config.Trace(step, s.hide(ctx, plain(reply["text"])))
	}
	err = s.judge(ctx, step, r, reply, vars)
	if !failedWith(err, busy) {
		s.limiter.Answered()
	}
	if err == nil && s.config.OnCall != nil {
		s.config.OnCall(time.Since(started))
	}
	return reply, err
}

// turn is how long a call must wait, for the server's pause and for the profile's rate.
func (s *Server) turn() time.Duration {
	wait := s.limiter.Pause()
	if s.profile.rate == 0 {
		return wait
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	wait = max(wait, time.Until(s.nextCall))
	s.nextCall = time.Now().Add(wait + time.Duration(float64(time.Second)/s.profile.rate))
	return wait
}

// judge asks the request's fail what a reply means, then the profile's, and then goes by its status.
func (s *Server) judge(ctx context.Context, step string, r *request, reply object, vars variables) error {
	f := &failure{verdict: usualVerdict(reply), text: plain(reply["text"])}
	for _, fail := range []*expression{r.fail, s.profile.fail} {
		said, err := fail.all(ctx, reply, vars)
		if err != nil && f.verdict == accepted { // Otherwise it is the server's error that matters, such as a proxy's page.
			return err
		}
		if i := slices.IndexFunc(said, isTrue); i >= 0 {
			f.take(plain(said[i]))
			break
		}
	}
	if f.verdict == accepted {
		return nil
	}
	if headers, ok := reply["headers"].(object); ok {
		f.wait = retryAfter(plain(headers["retry-after"]))
		f.text = fmt.Sprintf("HTTP %v: %s", reply["status"], f.text)
	}
	said := strings.TrimSuffix(screen.OneLine(strings.TrimPrefix(f.text, "HTTP 200: ")), ":")
	f.text = fmt.Sprintf("%s: %s says: %.300s", step, s.Name(), cmp.Or(said, "an error, with no reason"))
	return f
}

// take reads what a fail has given: a verdict, perhaps with a colon and a message, or else only a message.
func (f *failure) take(said string) {
	word, message, _ := strings.Cut(said, ":")
	switch v := verdict(word); v {
	case accepted, gone, conflict, exists, denied, busy, expired:
		f.verdict, f.text = v, cmp.Or(strings.TrimSpace(message), f.text)
	default:
		f.text = said
		if f.verdict == accepted {
			f.verdict = refused
		}
	}
}

func usualVerdict(reply object) verdict {
	status, _ := reply["status"].(int)
	switch status {
	case http.StatusNotFound, http.StatusGone:
		return gone
	case http.StatusConflict, http.StatusPreconditionFailed:
		return conflict
	case http.StatusUnauthorized:
		return expired
	case http.StatusForbidden:
		return denied
	case http.StatusTooManyRequests:
		return busy
	}
	if status >= http.StatusInternalServerError {
		return broken
	} else if isTrue(reply["error"]) {
		return refused
	}
	return accepted
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 24); err == nil {
		return time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// down makes an error that of the whole source, and of the calls that follow for a moment.
func (s *Server) down(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage, s.outageEnds = vfs.Unavailable(err), time.Now().Add(outageMemory)
	return s.outage
}

func (s *Server) knownOutage(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil && time.Now().Before(s.outageEnds) {
		return s.outage
	}
	return context.Cause(ctx)
}

// with returns the variables with more of them.
func (v variables) with(more variables) variables {
	all := variables{}
	maps.Copy(all, v)
	maps.Copy(all, more)
	return all
}
