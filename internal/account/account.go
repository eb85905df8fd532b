// Package account works out which endpoint to call, and with which token. It
// also logs in, and keeps the saved login fresh.
package account

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lx/internal/home"
	"lx/kb/lexiang"
)

// Flags is what the command line says. Each overrules the environment and the config file.
type Flags struct{ URL, Token, Company string }

// Origin says where a token was found, in words for a message.
type Origin string

// The origins, each of which overrules those after it.
const (
	FromFlag     Origin = "--token"
	FromVariable Origin = "LX_ACCESS_TOKEN"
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
}

// ErrNoLogin is the failure of a command that needs the server, when there is no token to send.
var ErrNoLogin = errors.New("not logged in; run 'lx login', or set LX_ACCESS_TOKEN")

// config is config.json, which the Rust lx reads too.
type config struct {
	MCP struct {
		URL         string `json:"url"`
		AccessToken string `json:"access_token"`
		Company     string `json:"company"`
	} `json:"mcp"`
}

// ConfigFile is the path of config.json, or "" for a user with no home.
func ConfigFile() string { return orNone(home.Config("config.json")) }

func orNone(path string, err error) string {
	if err != nil {
		return ""
	}
	return path
}

// readJSON leaves into as it is when the file is missing.
func readJSON[T any](name string, into *T) error {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil {
		err = explainJSON(data, json.Unmarshal(data, into))
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	return nil
}

// explainJSON words an error for the person who edits the file. An empty file is no
// less damaged: to take it for no settings could send a token to the wrong endpoint.
func explainJSON(data []byte, err error) error {
	line := func(offset int64) int { return bytes.Count(data[:max(offset-1, 0)], []byte("\n")) + 1 }
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("it is empty")
	} else if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", line(broken.Offset), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s cannot be a JSON %s", line(wrong.Offset), cmp.Or(wrong.Field, "the file"), wrong.Value)
	}
	return err
}

// Locate is Resolve without the saved login, so a damaged one does not stop it.
func Locate(flags Flags) (Account, error) {
	var saved config
	if err := readJSON(ConfigFile(), &saved); err != nil {
		return Account{}, err
	}
	chosen, usual := strings.TrimSpace(cmp.Or(flags.URL, os.Getenv("LX_MCP_URL"))), cmp.Or(strings.TrimSpace(saved.MCP.URL), lexiang.DefaultURL)
	a := Account{URL: cmp.Or(chosen, usual), Company: cmp.Or(flags.Company, saved.MCP.Company), Chosen: chosen != ""}
	a.Usual = Endpoint(a.URL) == Endpoint(usual)
	a.offer(flags.Token, FromFlag)
	a.offer(os.Getenv("LX_ACCESS_TOKEN"), FromVariable)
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

// Connect makes no request. With no token it goes on only for an endpoint that the user has named.
func (a Account) Connect() (*lexiang.Backend, error) {
	if a.Tokens == nil && !a.Chosen {
		return nil, ErrNoLogin
	}
	client, err := lexiang.NewClient(lexiang.Config{URL: a.URL, Company: a.Company, Tokens: a.Tokens})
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
