// Package account works out which endpoint to call, and with which token. It
// also logs in, and keeps the saved login fresh.
package account

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	"lx/internal/base/jsonfile"
	"lx/kb/lexiang"
)

// TokenVariable is the environment variable that holds a Lexiang token.
const TokenVariable = "LX_ACCESS_TOKEN"

// Flags is what the command line says. Each overrules the environment and the config file.
type Flags struct{ URL, Token, Company string }

// Origin says where a token was found, in words for a message.
type Origin string

// The origins, each of which overrules those after it.
const (
	FromFlag     Origin = "--token"
	FromVariable Origin = TokenVariable
	FromConfig   Origin = "the config file"
	FromLogin    Origin = "the saved login"
	FromRust     Origin = "the Rust lx's login"
)

// Account is an endpoint and a way to be known there.
type Account struct {
	URL, Company string
	// Tokens is nil when there is no token for this endpoint.
	Tokens lexiang.TokenSource
	Origin Origin
	// Chosen says that a flag or a variable names the endpoint.
	Chosen bool
	// Usual says that the endpoint is the one used when nothing names another.
	Usual bool
	// OnCall, unless nil, runs after each call of a back end that Connect gives.
	OnCall func(context.Context, lexiang.CallInfo)
	// Transport, unless nil, stands in for the network.
	Transport http.RoundTripper
}

// ErrNoLogin is the failure of a command that needs the server, when there is no token to send.
var ErrNoLogin = errors.New("not logged in; run 'lx login', or set " + TokenVariable)

// Locate is Resolve without the saved login, so a damaged one does not stop it.
func Locate(flags Flags) (Account, error) {
	var saved config
	if err := jsonfile.Read(ConfigFile(), &saved); err != nil {
		return Account{}, err
	}
	chosen, usual := strings.TrimSpace(cmp.Or(flags.URL, os.Getenv("LX_MCP_URL"))), cmp.Or(strings.TrimSpace(saved.MCP.URL), lexiang.DefaultURL)
	a := Account{URL: cmp.Or(chosen, usual), Company: cmp.Or(flags.Company, saved.MCP.Company), Chosen: chosen != ""}
	a.Usual = Endpoint(a.URL) == Endpoint(usual)
	a.offer(flags.Token, FromFlag)
	a.offer(os.Getenv(TokenVariable), FromVariable)
	if a.Usual {
		a.offer(strings.TrimSpace(saved.MCP.AccessToken), FromConfig)
	}
	return a, nil
}

func (a *Account) offer(token string, origin Origin) {
	if a.Tokens == nil && token != "" {
		a.Tokens, a.Origin = lexiang.StaticToken(strings.TrimSpace(token)), origin
	}
}

// Resolve finds the account. It makes no request.
func Resolve(flags Flags) (Account, error) {
	a, err := Locate(flags)
	if err != nil || a.Tokens != nil {
		return a, err
	}
	return a.withSavedLogin()
}

func (a Account) withSavedLogin() (Account, error) {
	saved, err := a.store().load()
	if err != nil || saved.AccessToken == "" {
		return a, err
	}
	a.Tokens, a.Origin = &renewing{store: a.store(), current: saved}, FromLogin
	if saved.Version == rustVersion {
		a.Origin = FromRust
	}
	a.Company = cmp.Or(a.Company, saved.Company)
	return a, nil
}

// CanConnect is true with a token, and without one only for an endpoint that the user has named.
func (a Account) CanConnect() bool { return a.Tokens != nil || a.Chosen }

// Connect makes no request.
func (a Account) Connect() (*lexiang.Backend, error) {
	if !a.CanConnect() {
		return nil, ErrNoLogin
	}
	client, err := lexiang.NewClient(lexiang.Config{URL: a.URL, Company: a.Company, Tokens: a.Tokens, OnCall: a.OnCall, Transport: a.Transport})
	if err != nil {
		return nil, err
	}
	return lexiang.NewBackend(client), nil
}

// Endpoint is the part of an address that says which server it is.
func Endpoint(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.ToLower(parsed.Scheme+"://"+parsed.Host) + strings.TrimSuffix(parsed.EscapedPath(), "/")
}
