package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	maxErrorBytes  = 64 << 10
	maxStreamBytes = 64 << 20
)

// transport sends the requests of both protocols, so that they have one address and one set of failures.
type transport struct{ *Client }

// Do returns a stream of events, or a *Failure. So does reading the stream.
func (t transport) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &stream{client: t.Client, ctx: ctx, cancel: cancel}
	body.silence = time.AfterFunc(body.patience(), func() {
		cancel(t.failure(TimedOut, fmt.Sprintf("timed out: it sent nothing for %v (--max-wait)", t.patience), ""))
	})
	request = request.WithContext(ctx)
	request.URL, request.Host = t.address, ""
	request.Header.Set("User-Agent", "lx")
	response, err := t.http.Do(request)
	if err != nil {
		defer body.Close()
		return nil, body.explain(cmp.Or(errors.Unwrap(err), err)) // The outer error has the whole address.
	}
	body.from, response.Body = response.Body, body
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return response, nil
	}
	defer body.Close()
	said, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // The status says enough.
	if response.StatusCode == http.StatusOK {
		return nil, t.failure(BadReply, "did not answer with a stream of events; check "+URLVariable, string(said))
	}
	return nil, t.refusal(response, said)
}

// stream is a response's body, which fails if the server is silent for too long.
type stream struct {
	client  *Client
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
	from    io.ReadCloser
	size    int
}

func (s *stream) patience() time.Duration { return cmp.Or(s.client.patience, 1<<62) }

func (s *stream) Read(p []byte) (int, error) {
	s.silence.Reset(s.patience())
	n, err := s.from.Read(p)
	s.silence.Stop() // A slow reader of our own output is not the server's fault.
	if s.size += n; s.size > maxStreamBytes {
		return 0, s.client.failure(BadReply, "sent a reply of more than 64 MiB", "")
	} else if err != nil && !errors.Is(err, io.EOF) {
		err = s.explain(err)
	}
	return n, err
}

func (s *stream) Close() error {
	s.silence.Stop()
	defer s.cancel(nil)
	if s.from == nil {
		return nil
	}
	return s.from.Close()
}

// explain says what an error of the network means.
func (s *stream) explain(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](context.Cause(s.ctx)); ok {
		return failure
	}
	cause, _ := errors.AsType[*net.OpError](err)
	switch slow, ok := errors.AsType[net.Error](err); {
	case ok && slow.Timeout():
		return s.client.failure(TimedOut, "timed out", err.Error())
	case s.from != nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || cause != nil && (cause.Op == "read" || cause.Op == "write"):
		return s.client.cutOff()
	}
	return s.client.failure(Unreachable, "cannot be reached", err.Error())
}
