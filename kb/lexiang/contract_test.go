package lexiang_test

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"lx/kb"
	"lx/kb/kbtest"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

func TestContract(t *testing.T) {
	for name, options := range map[string]emulator.Options{
		"later":       {Token: "secret"},
		"early":       {Early: true},
		"event":       {SSE: true},
		"short pages": {PageSize: 7},
		"flaky":       {FailureRate: 0.1, Seed: 1},
	} {
		t.Run(name, func(t *testing.T) {
			kbtest.Run(t, func(t *testing.T, content fs.FS) kb.Backend {
				server := must(emulator.New(content, options))
				if options.FailureRate > 0 {
					return connect(server.ClientConfig())
				}
				return connect(lexiang.Config{URL: listen(t, server), Tokens: lexiang.StaticToken(options.Token)})
			})
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect makes a back end that does not wait between attempts.
func connect(config lexiang.Config) *lexiang.Backend {
	if config.Sleep == nil {
		config.Sleep = func(ctx context.Context, _ time.Duration) error { return ctx.Err() }
	}
	return lexiang.NewBackend(must(lexiang.NewClient(config)))
}

func listen(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}
