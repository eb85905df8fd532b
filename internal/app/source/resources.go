package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/afero"

	"lx/kb"
	"lx/kb/lexiang/account"
	"lx/kb/resources"
)

// resourcesTokenVariable holds the token of the server that --mcp names.
const resourcesTokenVariable = "LX_RESOURCES_TOKEN"

// openResources mounts any MCP server. Nothing says whose view of it this is, so none of it is kept on disk.
func (s *Source) openResources(options Options) (afero.Fs, error) {
	if options.Demo || options.Offline {
		return nil, errors.New("--mcp cannot be used with --demo or --offline")
	}
	token := os.Getenv(resourcesTokenVariable)
	if options.FromSaved { // The variable is for the server that --mcp names.
		token = options.Account.Token
	}
	user, err := options.signIn(token)
	if err != nil {
		return nil, err
	}
	config := resources.Config{
		Server: options.MCP, Dir: options.Dir, Env: environmentWithout(options.Account.Token),
		Transport: user.Authorize(cmp.Or(options.Transport, http.DefaultTransport)), LoginAdvice: cmp.Or(user.Advice, loginAdvice(options)),
	}
	if options.OnReply != nil {
		config.OnCall = func(_ context.Context, elapsed time.Duration) { options.OnReply(elapsed) }
	}
	backend, err := resources.New(config)
	if err != nil {
		return nil, fmt.Errorf("--mcp: %w", err)
	}
	s.Label, s.Write, s.key = "the resources of "+backend.Name(), WriteNone, fixedKey("mcp", options.MCP)
	s.closers = append(s.closers, backend.Close)
	return s.mount(backend, kb.Options{Spaces: options.Spaces, MaxAge: options.MaxAge}), nil
}

func loginAdvice(options Options) string {
	if options.Account.Source != "" {
		return "run 'lx login --source " + options.Name + "'"
	}
	return "run 'lx login' with the same --mcp, or set " + resourcesTokenVariable
}

// environmentWithout is ours, less lx's own variables and any other that holds a Lexiang token.
func environmentWithout(flagToken string) []string {
	tokens := []string{strings.TrimSpace(flagToken), strings.TrimSpace(os.Getenv(account.TokenVariable))}
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return strings.HasPrefix(strings.ToUpper(name), "LX_") || strings.Contains(value, "lxmcp_") || slices.ContainsFunc(tokens, func(token string) bool {
			// A made-up token of a few letters must not take PATH away.
			return token != "" && value == token || len(token) >= 8 && strings.Contains(value, token)
		})
	})
}
