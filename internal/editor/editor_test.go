package editor

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"lx/internal/account"
	"lx/internal/session"
	"lx/internal/source"
	"lx/kb/emulator"
	"lx/shell"
)

// newServer gives a function that asks one thing of a server whose service demands a login.
func newServer(t *testing.T) func(method, params string) object {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, dir)
	}
	t.Setenv("LX_ACCESS_TOKEN", "")
	service, err := emulator.New(nil, emulator.Options{OAuth: true})
	if err != nil {
		t.Fatal(err)
	}
	listener := httptest.NewServer(service)
	t.Cleanup(listener.Close)
	options := session.Options{Source: source.Options{Account: account.Flags{URL: listener.URL + "/mcp"}}, Limits: shell.DefaultLimits()}
	s := &Server{Options: options, Log: slog.New(slog.DiscardHandler), Kill: func(limit error, _ int) { t.Error(limit) }}
	t.Cleanup(s.close)
	return func(method, params string) object {
		t.Helper()
		result, err := s.dispatch(t.Context(), request{Method: method, Params: json.RawMessage(params)})
		if err != nil {
			t.Fatalf("%s: %v", method, err)
		}
		return result.(object)
	}
}

func TestLoginTakesEffectAtOnce(t *testing.T) {
	ask := newServer(t)
	if result := ask("shell/exec", `{"command":"ls /kb"}`); result["exitCode"] == 0 {
		t.Fatalf("before the login: %v", result)
	}
	page, err := http.Get(ask("auth/startOAuth", `{}`)["authUrl"].(string))
	if err != nil {
		t.Fatal(err)
	}
	page.Body.Close()
	ask("auth/completeOAuth", `{}`)
	if result := ask("shell/exec", `{"command":"ls /kb"}`); result["exitCode"] != 0 {
		t.Errorf("after the login: %v", result)
	}
}

func TestEndlessOutputIsStopped(t *testing.T) {
	ask := newServer(t)
	if result := ask("shell/exec", `{"command":"yes"}`); result["exitCode"] == 0 || !strings.Contains(result["stderr"].(string), "limit of 16 MiB") {
		t.Errorf("got status %v, %q", result["exitCode"], result["stderr"])
	}
	if result := ask("shell/exec", `{"command":"echo next"}`); result["stdout"] != "next\n" {
		t.Errorf("then got %v", result)
	}
}
