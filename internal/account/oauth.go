package account

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 1 << 20
	wellKnown      = "/.well-known/oauth-authorization-server"
)

// httpClient follows no redirect, which could carry a secret to another host.
func httpClient() *http.Client {
	return &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, httpClient())
}

// errNoDocument is a reply, but not the JSON that was asked for.
var errNoDocument = errors.New("unexpected reply")

func requestJSON[T any](ctx context.Context, method, address string, body []byte) (reply T, err error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"lx"}}
	response, err := httpClient().Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 || json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&reply) != nil {
		err = fmt.Errorf("%w, HTTP %d", errNoDocument, response.StatusCode)
	}
	return reply, err
}

// authServer is the metadata of RFC 8414.
type authServer struct {
	AuthURL     string   `json:"authorization_endpoint"`
	TokenURL    string   `json:"token_endpoint"`
	RegisterURL string   `json:"registration_endpoint"`
	Scopes      []string `json:"scopes_supported"`
}

// discover looks in each place where the service has been seen to keep its metadata.
func discover(ctx context.Context, endpoint string) (server authServer, err error) {
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" {
		return server, errors.New("the endpoint is not an http or https address; check --url and LX_MCP_URL")
	}
	for _, place := range []string{parsed.Scheme + "://" + parsed.Host, endpoint} {
		if server, err = requestJSON[authServer](ctx, http.MethodGet, place+wellKnown, nil); !errors.Is(err, errNoDocument) {
			break
		}
	}
	switch {
	case errors.Is(err, errNoDocument):
		return server, fmt.Errorf("%s offers no browser login (%w); use 'lx login --token TOKEN'", endpoint, err)
	case err != nil:
		return server, fmt.Errorf("cannot reach %s: %w", endpoint, cmp.Or(errors.Unwrap(err), err))
	}
	return server, server.check(parsed)
}

// check refuses to send secrets in the clear, except to the host that the user chose to reach that way.
func (s authServer) check(endpoint *url.URL) error {
	for _, address := range []string{s.AuthURL, s.TokenURL, s.RegisterURL} {
		u, err := url.Parse(address)
		if err != nil || u.Scheme != "https" && (u.Scheme != endpoint.Scheme || u.Hostname() != endpoint.Hostname()) {
			return fmt.Errorf("the login server of %s gives %q where an https address is needed; use 'lx login --token TOKEN'", endpoint, address)
		}
	}
	return nil
}

type registration struct {
	ID     string `json:"client_id"`
	Secret string `json:"client_secret"`
}

// register makes a client, as RFC 7591 describes.
func (s authServer) register(ctx context.Context, redirect string) (registration, error) {
	body, err := json.Marshal(struct {
		Name      string   `json:"client_name"`
		Redirects []string `json:"redirect_uris"`
		Scope     string   `json:"scope"`
		Grants    []string `json:"grant_types"`
		Responses []string `json:"response_types"`
	}{"lx", []string{redirect}, strings.Join(s.Scopes, " "), []string{"authorization_code", "refresh_token"}, []string{"code"}})
	if err != nil {
		return registration{}, err
	}
	client, err := requestJSON[registration](ctx, http.MethodPost, s.RegisterURL, body)
	if err == nil && client.ID == "" {
		err = errors.New("the reply has no client_id")
	}
	if err != nil {
		return client, fmt.Errorf("cannot register with the login server: %w", err)
	}
	return client, nil
}

// tokenError leaves out the reply's body, and any secret that the server has echoed.
func tokenError(err error, secrets ...string) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return err
	}
	reason := cmp.Or(strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription), refusal.Response.Status)
	for _, secret := range secrets {
		if secret != "" {
			reason = strings.ReplaceAll(reason, secret, "[token]")
		}
	}
	return fmt.Errorf("the login server says %.200q", reason)
}
