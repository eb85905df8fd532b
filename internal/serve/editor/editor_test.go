package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/base/jsonrpc"
	"lx/kb"
	"lx/kb/lexiang/account"
	"lx/kb/lexiang/emulator"
	"lx/shell"
)

// newServer gives a server whose service demands a login.
func newServer(t *testing.T) *Server {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, dir)
	}
	t.Setenv("LX_ACCESS_TOKEN", "")
	t.Setenv("LX_MCP_URL", "")
	service, err := emulator.New(nil, emulator.Options{OAuth: true})
	if err != nil {
		t.Fatal(err)
	}
	listener := httptest.NewServer(service)
	t.Cleanup(listener.Close)
	options := session.Options{Source: source.Options{Account: account.Flags{URL: listener.URL + "/mcp"}}, Limits: shell.DefaultLimits()}
	s := &Server{Options: options, Log: slog.New(slog.DiscardHandler), Die: func(last session.Result) { t.Error(last.Stderr) }}
	t.Cleanup(s.close)
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ask makes a request that must succeed.
func ask[Result any](t *testing.T, s *Server, method, params string) (result Result) {
	t.Helper()
	reply, err := s.dispatch(t.Context(), jsonrpc.Request{Method: method, Params: json.RawMessage(params)})
	check(t, err)
	check(t, json.Unmarshal(reply, &result))
	return result
}

func run(t *testing.T, s *Server, command string) scriptResult {
	t.Helper()
	return ask[scriptResult](t, s, "shell/exec", fmt.Sprintf(`{"command":%q}`, command))
}

func logIn(t *testing.T, s *Server) {
	t.Helper()
	page, err := http.Get(ask[loginPage](t, s, "auth/startOAuth", `{}`).URL)
	check(t, err)
	page.Body.Close()
	ask[outcome](t, s, "auth/completeOAuth", `{}`)
}

func TestLoginTakesEffectAtOnce(t *testing.T) {
	for _, elsewhere := range []bool{false, true} {
		s := newServer(t)
		// An endpoint that only the config names mounts nothing until there is a token.
		check(t, os.MkdirAll(filepath.Dir(account.ConfigFile()), 0o700))
		check(t, os.WriteFile(account.ConfigFile(), fmt.Appendf(nil, `{"mcp":{"url":%q}}`, s.Options.Source.Account.URL), 0o600))
		s.Options.Source.Account.URL = ""
		if result := run(t, s, "ls /kb"); result.ExitCode == 0 {
			t.Fatalf("before the login: %v", result)
		}
		if elsewhere {
			logIn(t, &Server{Options: s.Options})
		} else {
			logIn(t, s)
		}
		if result := run(t, s, "ls /kb"); result.ExitCode != 0 {
			t.Errorf("after a login, elsewhere %v: %v", elsewhere, result)
		}
	}
}

func TestTheDemoLeavesTheLoginAlone(t *testing.T) {
	s := newServer(t)
	logIn(t, s)
	demo := &Server{Options: s.Options}
	demo.Options.Source.Demo = true
	for _, method := range []string{"auth/logout", "auth/startOAuth"} {
		if _, err := demo.dispatch(t.Context(), jsonrpc.Request{Method: method}); !strings.Contains(fmt.Sprint(err), "--demo") {
			t.Errorf("%s: %v", method, err)
		}
	}
	if !ask[loginStatus](t, s, "auth/status", `{}`).Authenticated {
		t.Error("the login is gone")
	}
}

func TestParametersOfTheWrongTypeAreRefused(t *testing.T) {
	s := newServer(t)
	for _, test := range []struct{ method, params, want string }{
		{"shell/exec", `{"command":"cat","stdin":5}`, "stdin cannot be a JSON number"},
		{"entry/tree", `{"spaceId":"s","depth":-1}`, "depth cannot be a JSON number -1"},
		{"entry/syncContent", `{"spaceId":"s","entries":[],"force":"yes"}`, "force cannot be a JSON string"},
		{"search", `{"keyword":"k","limit":"5"}`, "limit cannot be a JSON string"},
	} {
		got := s.answer(t.Context(), jsonrpc.Request{Method: test.method, Params: json.RawMessage(test.params)}).Error
		if got == nil || *got != (jsonrpc.Error{Code: jsonrpc.CodeParams, Message: test.want}) {
			t.Errorf("%s: %+v", test.params, got)
		}
	}
}

// circular lists each entry as its own child.
type circular struct{ kb.Backend }

func (circular) Children(_ context.Context, parent kb.Entry) ([]kb.Entry, error) {
	return []kb.Entry{parent}, nil
}

func TestACircleInTheTreeIsNamed(t *testing.T) {
	_, err := subtree(t.Context(), circular{}, kb.Entry{ID: "1", Name: "Loop", HasChildren: true}, nil, 1<<30)
	if !strings.Contains(fmt.Sprint(err), `"Loop" inside itself`) {
		t.Errorf("got %v", err)
	}
}

func TestEndlessOutputIsStopped(t *testing.T) {
	s := newServer(t)
	if result := run(t, s, "yes"); result.ExitCode == 0 || !strings.Contains(result.Stderr, "limit of 16 MiB") {
		t.Errorf("got status %v, %q", result.ExitCode, result.Stderr)
	}
	if result := run(t, s, "echo next"); result.Stdout != "next\n" {
		t.Errorf("then got %v", result)
	}
}
