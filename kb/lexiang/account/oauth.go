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
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 1 << 20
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

func newRequest(ctx context.Context, method, address string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}, "User-Agent": {"lx"}}
	return request, nil
}

func send(ctx context.Context, method, address string, body []byte) (*http.Response, error) {
	request, err := newRequest(ctx, method, address, body)
	if err != nil {
		return nil, err
	}
	return httpClient().Do(request)
}

func requestJSON[T any](ctx context.Context, method, address string, body []byte) (reply T, err error) {
	response, err := send(ctx, method, address, body)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 || json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&reply) != nil {
		err = fmt.Errorf("%w, HTTP %d", errNoDocument, response.StatusCode)
	}
	return reply, err
}

// basicAuth is the way of proving a client's identity that puts it in a header, and not in the form.
const basicAuth = "client_secret_basic"

type registration struct {
	ID         string `json:"client_id"`
	Secret     string `json:"client_secret"`
	AuthMethod string `json:"token_endpoint_auth_method"`
}

// authMethod is the simplest that the server lists. If it lists none, the choice is left to it.
func (s authServer) authMethod() string {
	for _, method := range []string{"none", "client_secret_post", basicAuth} {
		if slices.Contains(s.TokenEndpointAuthMethodsSupported, method) {
			return method
		}
	}
	return ""
}

// Client is one that the user has registered with a login server by hand. A public one has no Secret.
type Client struct{ ID, Secret string }

// register makes a client, as RFC 7591 describes, unless the user has one.
func (s authServer) register(ctx context.Context, given Client, redirect string) (registration, error) {
	if given.ID != "" {
		client := registration{ID: given.ID, Secret: given.Secret}
		// A server that lists no way must take this one (RFC 8414).
		if methods := s.TokenEndpointAuthMethodsSupported; len(methods) == 0 || slices.Contains(methods, basicAuth) {
			client.AuthMethod = basicAuth
		}
		return client, nil
	}
	if s.RegistrationEndpoint == "" {
		return registration{}, fmt.Errorf("the login server takes no new clients; register one there that redirects to %s and give its --client-id, or %s", redirect, useToken)
	}
	body, err := json.Marshal(struct {
		Name       string   `json:"client_name"`
		Redirects  []string `json:"redirect_uris"`
		Scope      string   `json:"scope,omitempty"`
		Grants     []string `json:"grant_types"`
		Responses  []string `json:"response_types"`
		AuthMethod string   `json:"token_endpoint_auth_method,omitempty"`
	}{"lx", []string{redirect}, strings.Join(s.scopes, " "), []string{"authorization_code", "refresh_token"}, []string{"code"}, s.authMethod()})
	if err != nil {
		return registration{}, err
	}
	client, err := requestJSON[registration](ctx, http.MethodPost, s.RegistrationEndpoint, body)
	if err == nil && client.ID == "" {
		err = errors.New("the reply has no client_id")
	}
	if err != nil {
		return client, fmt.Errorf("cannot register with the login server: %w", err)
	}
	client.AuthMethod = cmp.Or(client.AuthMethod, s.authMethod())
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
