package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// The browser comes back to the first free one of these ports. They are fixed so that they can be forwarded over SSH.
const firstPort, lastPort = 18765, 18814

// Attempt is an OAuth login that waits for the user's browser.
type Attempt struct {
	// URL is the page where the user approves the login.
	URL string

	account         Account
	pending         login
	config          *oauth2.Config
	issuer          string
	state, verifier string
	server          *http.Server
	answers         chan url.Values
}

// Begin starts a login with PKCE. The caller shows its URL, waits, and closes it.
func (a Account) Begin(ctx context.Context) (*Attempt, error) {
	server, err := discover(ctx, Endpoint(a.URL))
	if err != nil {
		return nil, err
	}
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	redirect := "http://" + listener.Addr().String()
	client, err := server.register(ctx, a.Client, redirect)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	at := &Attempt{account: a, issuer: server.Issuer, state: rand.Text(), verifier: oauth2.GenerateVerifier(), answers: make(chan url.Values, 1)}
	at.pending = login{grant: grant{ClientID: client.ID}, ClientSecret: client.Secret, TokenURL: server.TokenEndpoint, Resource: server.resource, AuthMethod: client.AuthMethod}
	at.pending.SharedClient = a.Client.ID != ""
	at.config = at.pending.oauth()
	at.config.Endpoint.AuthURL, at.config.RedirectURL, at.config.Scopes = server.AuthorizationEndpoint, redirect, server.scopes
	at.URL = at.config.AuthCodeURL(at.state, oauth2.S256ChallengeOption(at.verifier), at.resource())
	at.server = &http.Server{Handler: http.HandlerFunc(at.serveCallback), ReadHeaderTimeout: requestTimeout}
	go func() { _ = at.server.Serve(listener) }() // It ends only with Close.
	return at, nil
}

func (at *Attempt) resource() oauth2.AuthCodeOption {
	return oauth2.SetAuthURLParam("resource", at.pending.Resource)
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
	if err != nil || parsed.Query().Get("state") != at.state {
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
		code := answer.Get("code")
		if code == "" {
			return Receipt{}, fmt.Errorf("the login was not approved: %.200q", cmp.Or(answer.Get("error_description"), answer.Get("error")))
		}
		// A code from another server must not reach this one (RFC 9207).
		if from := answer.Get("iss"); from != "" && at.issuer != "" && Endpoint(from) != Endpoint(at.issuer) {
			return Receipt{}, fmt.Errorf("the answer came from %.200q, and not from the login server", from)
		}
		token, err := at.config.Exchange(withClient(ctx), code, oauth2.VerifierOption(at.verifier), at.resource())
		if err != nil {
			return Receipt{}, tokenError(err, code, at.verifier, at.pending.ClientSecret)
		}
		return at.account.keep(ctx, at.pending.with(token))
	}
}

// Close frees the port.
func (at *Attempt) Close() error { return at.server.Close() }
