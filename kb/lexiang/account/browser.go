package account

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// The browser comes back to the first free one of these ports. They are fixed so that they can be forwarded over SSH.
const firstPort, lastPort = 18765, 18814

// Attempt is an OAuth login that waits for the user's browser.
type Attempt struct {
	// URL is the page where the user approves the login.
	URL string

	account Account
	visit   Visit
	server  *http.Server
	answers chan url.Values
}

// Begin starts a login with PKCE. The caller shows its URL, waits, and closes it.
func (a Account) Begin(ctx context.Context) (*Attempt, error) {
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	door, err := a.FindDoor(ctx, "http://"+listener.Addr().String())
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	at := &Attempt{account: a, answers: make(chan url.Values, 1)}
	at.URL, at.visit = door.Enter()
	at.server = &http.Server{Handler: http.HandlerFunc(at.serveCallback), ReadHeaderTimeout: requestTimeout}
	go func() { _ = at.server.Serve(listener) }() // It ends only with Close.
	return at, nil
}

func listen() (listener net.Listener, err error) {
	for port := firstPort; port <= lastPort; port++ {
		if listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("no port from %d to %d is free for the browser to come back to: %w", firstPort, lastPort, err)
}

func (at *Attempt) serveCallback(w http.ResponseWriter, request *http.Request) {
	if err := at.Deliver(request.URL.String()); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, "lx has your answer. You can close this page.")
}

// Deliver takes the address that the browser was sent back to, for a browser on another machine.
func (at *Attempt) Deliver(address string) error {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Query().Get("state") != at.visit.State {
		return errors.New("that address does not belong to this login")
	}
	select {
	case at.answers <- parsed.Query():
	default: // The first answer counts.
	}
	return nil
}

// Wait saves the login once the user has approved it.
func (at *Attempt) Wait(ctx context.Context) (Receipt, error) {
	select {
	case <-ctx.Done():
		return Receipt{}, context.Cause(ctx)
	case answer := <-at.answers:
		granted, err := at.visit.Finish(ctx, answer)
		if err != nil {
			return Receipt{}, err
		}
		return at.account.keep(ctx, granted.login)
	}
}

// Close frees the port.
func (at *Attempt) Close() error { return at.server.Close() }
