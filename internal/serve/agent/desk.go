package agent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"
)

// Desk answers the questions of one topic that workers put to the server, several
// at a time. ctx is the same for all those of one worker, and ends when that does.
type Desk func(ctx context.Context, question []byte) (answer []byte, err error)

const (
	// demoTopic is an HTTP request for the shared demo, and its response.
	demoTopic = "demo"
	// tokenTopic is a token that the source has refused, or nothing, and the token to use.
	tokenTopic = "token"
	// turnTopic is answered, with nothing, once the worker may call the source.
	turnTopic = "turn"
)

func demoDesk(demo http.RoundTripper) Desk {
	return func(_ context.Context, text []byte) ([]byte, error) {
		request, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(text)))
		if err != nil {
			return nil, err
		}
		response, err := demo.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		var reply bytes.Buffer
		err = response.Write(&reply)
		return reply.Bytes(), err
	}
}

// asker is a worker's way to the desks.
type asker struct {
	reports *sender[report]
	// gone closes when the server has.
	gone <-chan struct{}

	mu      sync.Mutex
	asked   int
	waiting map[int]chan answer
}

func (a *asker) ask(ctx context.Context, topic string, body []byte) ([]byte, error) {
	answered := make(chan answer, 1)
	a.mu.Lock()
	a.asked++
	number := a.asked
	a.waiting[number] = answered
	a.mu.Unlock()
	a.reports.send(report{Question: &question{number, topic, body}})
	select {
	case got := <-answered:
		if got.Error != "" {
			return nil, errors.New(got.Error)
		}
		return got.Body, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-a.gone:
		return nil, errShutdown
	}
}

func (a *asker) deliver(got answer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting[got.Number] <- got
	delete(a.waiting, got.Number)
}

// Token and Refresh make an asker the source of a tenant's tokens.
func (a *asker) Token(ctx context.Context) (string, error) { return a.Refresh(ctx, "") }

func (a *asker) Refresh(ctx context.Context, refused string) (string, error) {
	token, err := a.ask(ctx, tokenTopic, []byte(refused))
	return string(token), err
}

// demoTransport has the server answer the requests for the shared demo.
type demoTransport struct{ *asker }

func (d demoTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var text bytes.Buffer
	if err := request.WriteProxy(&text); err != nil {
		return nil, err
	}
	reply, err := d.ask(request.Context(), demoTopic, text.Bytes())
	if err != nil {
		return nil, err
	}
	return http.ReadResponse(bufio.NewReader(bytes.NewReader(reply)), request)
}

// pacedTransport waits for the server's leave before each request.
type pacedTransport struct {
	*asker
	network http.RoundTripper
}

func (p pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, err := p.ask(request.Context(), turnTopic, nil); err != nil {
		return nil, err
	}
	return p.network.RoundTrip(request)
}
