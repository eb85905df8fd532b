package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/afero"

	"lx/kb"
	"lx/kb/lexiang/account"
	"lx/kb/resources"
)

// openResources mounts any MCP server. Nothing says whose view of it this is, so none of it is kept on disk.
func (s *Source) openResources(options Options) (afero.Fs, error) {
	if options.Path != "" || options.Demo || options.Offline {
		return nil, errors.New("--mcp cannot be used with --path, --demo or --offline")
	}
	config := resources.Config{Server: options.MCP, Env: environmentWithout(options.Account.Token), Token: os.Getenv("LX_RESOURCES_TOKEN")}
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
