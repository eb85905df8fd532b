// Package account works out which endpoint to call, and with which token.
package account

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"lx/internal/atomicfile"
	"lx/internal/home"
	"lx/kb/lexiang"
)

// Flags is what the command line says. Each overrules the environment and the config file.
type Flags struct{ URL, Token, Company string }

// Account is an endpoint and a way to be known there.
type Account struct {
	URL, Company string
	// Tokens is nil when there is no token for this endpoint.
	Tokens lexiang.TokenSource
	// Chosen says that a flag or a variable names the endpoint.
	Chosen bool
}

// config is config.json, which the Rust lx reads too.
type config struct {
	MCP struct {
		URL         string `json:"url"`
		AccessToken string `json:"access_token"`
		Company     string `json:"company"`
	} `json:"mcp"`
}

// readJSON leaves into as it is when the file is missing.
func readJSON[T any](name string, into *T) error {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		data, err = unicode.UTF8BOM.NewDecoder().Bytes(data)
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	return nil
}

// Resolve finds the account. It makes no request.
func Resolve(flags Flags) (Account, error) {
	var saved config
	if name, err := home.Config("config.json"); err == nil {
		if err := readJSON(name, &saved); err != nil {
			return Account{}, err
		}
	}
	chosen, configured := cmp.Or(flags.URL, os.Getenv("LX_MCP_URL")), cmp.Or(saved.MCP.URL, lexiang.DefaultURL)
	account := Account{URL: cmp.Or(chosen, configured), Company: cmp.Or(flags.Company, saved.MCP.Company), Chosen: chosen != ""}
	token := cmp.Or(flags.Token, os.Getenv("LX_ACCESS_TOKEN"))
	if token == "" && Endpoint(account.URL) == Endpoint(configured) {
		token = saved.MCP.AccessToken
	}
	if token != "" {
		account.Tokens = lexiang.StaticToken(strings.TrimSpace(token))
	}
	return account, nil
}

// Endpoint is the part of an address that says which server it is.
func Endpoint(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.ToLower(parsed.Scheme+"://"+parsed.Host) + strings.TrimSuffix(parsed.EscapedPath(), "/")
}

// Key names the cache and the drafts of this endpoint and user. The server is
// asked who the user is only the first time that a token is seen.
func (a Account) Key(ctx context.Context, identity func(context.Context) (string, error)) (key string, err error) {
	token := ""
	if a.Tokens != nil {
		if token, err = a.Tokens.Token(ctx); err != nil {
			return "", err
		}
	}
	memo, err := home.Cache("identities-1", home.Key(a.URL, a.Company, token))
	if err != nil {
		return "", err
	}
	if known, _ := os.ReadFile(memo); len(known) == len(home.Key()) {
		return string(known), nil
	}
	user, err := identity(ctx)
	if err != nil {
		return "", err
	}
	key = home.Key(Endpoint(a.URL), user)
	_ = atomicfile.Write(memo, []byte(key)) // Without it the next run asks again.
	return key, nil
}
