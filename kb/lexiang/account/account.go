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
type Flags struct {
	URL, Token, Company string
	// Source, unless empty, names the saved source that URL comes from.
	Source string
}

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
	// Source, unless empty, names a saved source. A login is then saved for it alone.
	Source string
	// Other says that the endpoint is not Lexiang, so nothing here can ask it whose a token is.
	Other bool
	// Client, unless zero, is what a login with a browser uses in place of registering a client.
	Client Client
	// Tokens is nil when there is no token for this endpoint.
	Tokens lexiang.TokenSource
	Origin Origin
	// Chosen says that a flag or a variable names the endpoint.
	Chosen bool
	// Usual says that the endpoint is the one used when nothing names another.
	Usual bool
	// Advice, unless empty, says what to do about a refused token.
	Advice string
	// OnCall, unless nil, runs after each call of a back end that Connect gives.
	OnCall func(context.Context, lexiang.CallInfo)
	// Transport, unless nil, stands in for the network.
	Transport http.RoundTripper

	// usualCompany is the config file's, if the endpoint is too.
	usualCompany string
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
	// Whoever set the variable had one server in mind, and not every source that is saved.
	if a.Source = flags.Source; a.Source == "" || Endpoint(a.URL) == Endpoint(cmp.Or(strings.TrimSpace(os.Getenv("LX_MCP_URL")), usual)) {
		a.offer(os.Getenv(TokenVariable), FromVariable)
	}
	if a.Source != "" { // Its own login may be of another company than the config file's.
		a.Company = flags.Company
	}
	if a.Usual {
		a.usualCompany = saved.MCP.Company
		a.offer(strings.TrimSpace(saved.MCP.AccessToken), FromConfig)
	}
	return a, nil
}

func (a *Account) offer(token string, origin Origin) {
	if a.Tokens == nil && token != "" {
		a.Tokens, a.Origin = lexiang.StaticToken(strings.TrimSpace(token)), origin
	}
}

// OfServer is the account at a server other than Lexiang, for a saved source or for none. It has no token yet.
func OfServer(address, source string) Account {
	return Account{URL: address, Source: source, Other: true, Chosen: true}
}

// WithToken returns the account with a static token or, if that is empty, with its saved login.
func (a Account) WithToken(token string) (Account, error) {
	a.offer(token, FromFlag)
	return a.withLogin()
}

// Resolve finds the account. It makes no request.
func Resolve(flags Flags) (Account, error) {
	a, err := Locate(flags)
	if err != nil {
		return a, err
	}
	return a.withLogin()
}

// withLogin adds a saved login. A source's own yields only to a flag, and the endpoint's to any other token.
func (a Account) withLogin() (_ Account, err error) {
	if a.Source != "" && a.Origin != FromFlag {
		if a, err = a.withLoginFrom(a.store()); err != nil {
			return a, err
		}
	}
	if a.Origin != FromLogin {
		a.Company = cmp.Or(a.Company, a.usualCompany)
	}
	if a.Tokens != nil {
		return a, nil
	}
	shared := a
	shared.Source = ""
	return a.withLoginFrom(shared.store())
}

func (a Account) withLoginFrom(from store) (Account, error) {
	saved, err := from.load()
	if err != nil || saved.AccessToken == "" {
		return a, err
	}
	a.Tokens, a.Origin = &renewing{store: from, current: saved}, FromLogin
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
	config := lexiang.Config{URL: a.URL, Company: a.Company, Tokens: a.Tokens, OnCall: a.OnCall, Transport: a.Transport, LoginAdvice: a.Advice}
	if a.Source != "" && a.Origin != FromFlag && a.Advice == "" {
		config.LoginAdvice = "run 'lx login --source " + a.Source + "'"
	}
	client, err := lexiang.NewClient(config)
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
