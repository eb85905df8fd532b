package account

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"lx/kb/lexiang"
)

// Authorize returns base with the account's token added to each request for the endpoint's
// own origin, and to none that it redirects to elsewhere. If the server refuses the token
// and there is a new one to be had, the request is sent once more.
func (a Account) Authorize(base http.RoundTripper) http.RoundTripper {
	endpoint, err := url.Parse(a.URL)
	if err != nil || a.Tokens == nil {
		return base
	}
	return bearer{base, origin(endpoint), a.Tokens, a.Advice}
}

type bearer struct {
	base   http.RoundTripper
	origin string
	tokens lexiang.TokenSource
	advice string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.EqualFold(origin(request.URL), b.origin) {
		return b.base.RoundTrip(request)
	}
	token, err := b.tokens.Token(request.Context())
	if err != nil {
		return nil, err
	}
	response, err := b.base.RoundTrip(withToken(request, token))
	if err != nil || response.StatusCode != http.StatusUnauthorized || request.Body != nil && request.GetBody == nil {
		return response, err
	}
	renewed, err := b.tokens.Refresh(request.Context(), token)
	if err == nil && renewed == token {
		return response, nil
	}
	response.Body.Close()
	if err != nil {
		return nil, &RenewalError{err, b.advice}
	}
	again := withToken(request, renewed)
	if request.Body != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return b.base.RoundTrip(again)
}

func withToken(request *http.Request, token string) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return request
}

// RenewalError says that the server has refused a token, and so has not carried out the request, and why no other could be had.
type RenewalError struct {
	Err    error
	advice string
}

func (e *RenewalError) Error() string {
	return fmt.Sprintf("the login cannot be renewed (%v); if it has ended, %s", e.Err, cmp.Or(e.advice, "log in again"))
}
func (e *RenewalError) Unwrap() error { return e.Err }

// Refuses reports whether the endpoint, which speaks MCP, turns a token down. Any other failure says nothing of the token.
func (a Account) Refuses(ctx context.Context, token string) bool {
	request, err := newRequest(ctx, http.MethodPost, a.URL, []byte(ping))
	if err != nil {
		return false
	}
	response, err := httpClient().Do(withToken(request, strings.TrimSpace(token)))
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusUnauthorized
}
