package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/kb"
	"lx/shell"
)

// TestMain makes the test binary its own worker, or one that never answers.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		if err := Work(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	} else if len(os.Args) == 2 && os.Args[1] == "stuck" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

const testToken = "test-bearer"

func privateHome(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, dir)
	}
}

// newServer serves the demo, unless adjust says otherwise.
func newServer(t *testing.T, adjust func(*Config)) *Server {
	t.Helper()
	privateHome(t)
	program, err := os.Executable()
	check(t, err)
	config := Config{
		Source: source.Options{Demo: true, Write: source.WriteDraft, MaxAge: kb.DefaultMaxAge}, Limits: shell.DefaultLimits(),
		Budget: DefaultBudget, MaxSessions: DefaultMaxSessions, MaxIdle: DefaultMaxIdle, Worker: []string{program, "worker"}, Version: "test",
	}
	if adjust != nil {
		adjust(&config)
	}
	s, err := New(t.Context(), config)
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func listen(t *testing.T, s *Server, access Access) (url string) {
	access.Token = testToken
	listener := httptest.NewServer(s.Handler(access))
	t.Cleanup(listener.Close)
	return listener.URL + Endpoint
}

type caller struct {
	t *testing.T
	*client.Client
}

func connect(t *testing.T, url, version string) caller {
	t.Helper()
	return handshake(t, linkTo(t, url), version)
}

func linkTo(t *testing.T, url string) transport.Interface {
	t.Helper()
	link, err := transport.NewStreamableHTTP(url, transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + testToken}))
	check(t, err)
	return link
}

func handshake(t *testing.T, link transport.Interface, version string) caller {
	t.Helper()
	return handshakeAs(t, "test", link, version)
}

func handshakeAs(t *testing.T, name string, link transport.Interface, version string) caller {
	t.Helper()
	c := caller{t, client.NewClient(link)}
	check(t, c.Start(t.Context()))
	t.Cleanup(func() { c.Close() })
	agreed, err := c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ProtocolVersion: version, ClientInfo: mcp.Implementation{Name: name, Version: "1"}}})
	check(t, err)
	if agreed.ProtocolVersion != version {
		t.Fatalf("asked for protocol %s, got %s", version, agreed.ProtocolVersion)
	}
	return c
}

// quick is a client of a new server.
func quick(t *testing.T, adjust func(*Config)) (*Server, caller) {
	t.Helper()
	s := newServer(t, adjust)
	return s, connect(t, listen(t, s, Access{}), mcp.LATEST_LEGACY_PROTOCOL_VERSION)
}

// try makes a call. A refusal, which has no structured result, is given as Stderr with status -1.
func (c caller) try(ctx context.Context, name, script string) (result session.Result, isError bool, err error) {
	reply, err := c.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "bash", Arguments: map[string]string{"command": script, "session": name}}})
	if err != nil {
		return result, false, err
	} else if reply.StructuredContent == nil {
		return session.Result{Stderr: mcp.GetTextFromContent(reply.Content[0]), Status: -1}, reply.IsError, nil
	}
	err = json.Unmarshal(reply.RawStructuredContent, &result)
	return result, reply.IsError, err
}

func (c caller) run(name, script string) session.Result {
	c.t.Helper()
	result, _, err := c.try(c.t.Context(), name, script)
	if err != nil {
		c.t.Errorf("%s: %v", script, err)
	}
	return result
}

// want runs a script that must succeed with that output, and no remark.
func (c caller) want(name, script, stdout string) {
	c.t.Helper()
	if got := c.run(name, script); got != (session.Result{Stdout: stdout}) {
		c.t.Errorf("%s: got %+v, want %q", script, got, stdout)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

// eventually waits for what is sure to happen.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("never happened:", what)
		}
	}
}

// inspect looks at a named session, which is nil if there is none.
func inspect[T any](s *Server, name string, look func(*slot) T) T {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	return look(s.pool.sessions["name "+name])
}

func childOf(s *Server, name string) *child {
	return inspect(s, name, func(s *slot) *child { return s.child })
}

func countSessions(s *Server) int {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	return len(s.pool.sessions)
}
