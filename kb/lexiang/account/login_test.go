package account

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"lx/internal/base/jsonfile"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

// loggedIn serves an emulator, makes it the config's endpoint, and logs in to it.
func loggedIn(t *testing.T) *emulator.Server {
	t.Helper()
	newHome(t)
	server, err := emulator.New(nil, emulator.Options{OAuth: true})
	check(t, err)
	listener := httptest.NewServer(server)
	t.Cleanup(listener.Close)
	put(t, ConfigFile(), fmt.Sprintf(`{"mcp":{"url":"%s/mcp"}}`, listener.URL))
	logIn(t)
	return server
}

func logIn(t *testing.T) {
	t.Helper()
	attempt, err := resolved(t).Begin(t.Context())
	check(t, err)
	defer attempt.Close()
	page, err := http.Get(attempt.URL)
	check(t, err)
	page.Body.Close()
	_, err = attempt.Wait(t.Context())
	check(t, err)
}

func resolved(t *testing.T) Account {
	t.Helper()
	a, err := Resolve(Flags{})
	check(t, err)
	return a
}

func call(a Account) error {
	backend, err := a.Connect()
	if err == nil {
		defer backend.Client().Close()
		_, err = backend.Profile(context.Background())
	}
	return err
}

func amend(t *testing.T, change func(*login)) {
	t.Helper()
	s := resolved(t).store()
	saved, err := s.load()
	check(t, err)
	change(&saved)
	check(t, s.save(saved))
}

func TestOneOfManyRenews(t *testing.T) {
	server := loggedIn(t)
	key := resolved(t).KnownKey()
	running := []Account{resolved(t), resolved(t), resolved(t), resolved(t)}
	for round := 1; round <= 3; round++ {
		server.ExpireTokens()
		var group sync.WaitGroup
		for i := range 4 * len(running) {
			group.Go(func() {
				if err := call(running[i%len(running)]); err != nil {
					t.Error(err)
				}
			})
		}
		if group.Wait(); server.Renewals() != round {
			t.Fatalf("%d renewals after %d expiries", server.Renewals(), round)
		}
	}
	if got := resolved(t).KnownKey(); got != key || key == "" {
		t.Errorf("the key went from %q to %q", key, got)
	}
	if info, err := os.Stat(resolved(t).store().ours); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the login is %v, %v", info, err)
	}
}

func TestRenewsEarlyButNotForTheKey(t *testing.T) {
	server := loggedIn(t)
	amend(t, func(l *login) { l.RenewAt = 1 })
	a := resolved(t)
	if _, err := a.Key(t.Context(), func(context.Context) (string, error) { return "", errors.New("offline") }); err != nil || server.Renewals() != 0 {
		t.Fatalf("the key took %d renewals: %v", server.Renewals(), err)
	}
	server.Configure(func(o *emulator.Options) { o.TokenLife = 4 * time.Minute })
	check(t, errors.Join(call(a), call(a), call(resolved(t))))
	if server.Renewals() != 1 {
		t.Errorf("%d renewals of a token that lasts less than the margin", server.Renewals())
	}
}

func TestRustLoginIsRenewedInPlace(t *testing.T) {
	server := loggedIn(t)
	ours := resolved(t).store().ours
	amend(t, func(l *login) { l.Version = rustVersion })
	check(t, os.Remove(ours))
	for range 2 {
		server.ExpireTokens()
		check(t, call(resolved(t)))
	}
	var members map[string]json.RawMessage
	if check(t, jsonfile.Read(rustFile(), &members)); len(members) != 4 || resolved(t).Origin != FromRust {
		t.Errorf("the Rust file has %d members, and the token is from %s", len(members), resolved(t).Origin)
	}
	keys, found, err := resolved(t).Logout(t.Context())
	if check(t, err); !found || len(keys) == 0 || resolved(t).Tokens != nil {
		t.Errorf("logout gave %v, %v and left %s", keys, found, resolved(t).Origin)
	}
}

func TestRunningProcessFollowsOnlyItsOwnUser(t *testing.T) {
	server := loggedIn(t)
	running := resolved(t)
	server.ExpireTokens()
	logIn(t)
	check(t, call(running))

	server.ExpireTokens()
	server.Configure(func(o *emulator.Options) { o.User = "another" })
	logIn(t)
	if err := call(running); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("got %v", err)
	}
}

func TestAClearedCacheDoesNotLetAnotherUserIn(t *testing.T) {
	server := loggedIn(t)
	running := resolved(t)
	keyOf(t, running, "unasked")
	check(t, os.RemoveAll(filepath.Dir(string(running.memo()))))
	server.ExpireTokens()
	server.Configure(func(o *emulator.Options) { o.User = "another" })
	logIn(t)
	if err := call(running); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("got %v", err)
	}
}

func keyOf(t *testing.T, a Account, user string) string {
	t.Helper()
	key, err := a.Key(t.Context(), func(context.Context) (string, error) { return user, nil })
	check(t, err)
	return key
}

func TestOldTokensAreForgotten(t *testing.T) {
	newHome(t)
	holding := func(token string) Account {
		return Account{URL: "http://127.0.0.1:1/mcp", Tokens: lexiang.StaticToken(token)}
	}
	rare := holding("rare")
	keyOf(t, rare, "seldom here")
	for i := range memosPerUser + 5 {
		if a := holding(fmt.Sprint(i)); keyOf(t, a, "busy") != a.KnownKey() {
			t.Fatal("the newest token is not known")
		}
	}
	left, err := os.ReadDir(filepath.Dir(string(rare.memo())))
	if check(t, err); len(left) != memosPerUser+1 || rare.KnownKey() == "" {
		t.Errorf("%d memos are left, and the other user's key is %q", len(left), rare.KnownKey())
	}
}

func TestCredentialsInTheAddressTellUsersApart(t *testing.T) {
	newHome(t)
	if keyOf(t, Account{URL: "http://127.0.0.1:1/mcp?key=a"}, "one") == keyOf(t, Account{URL: "http://127.0.0.1:1/mcp?key=b"}, "two") {
		t.Error("two users share a cache")
	}
}

func TestSecretsStayWithTheLoginServer(t *testing.T) {
	server := loggedIn(t)
	secret := resolved(t).Tokens.(*renewing).held().RefreshToken
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, "/stranger", http.StatusTemporaryRedirect)
		case "/echo":
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"error":"invalid_grant","error_description":"\u001b[2J %s"}`, r.FormValue("refresh_token"))
		default:
			t.Error("a redirect was followed")
		}
	}))
	defer mock.Close()
	server.ExpireTokens()
	for _, path := range []string{"/redirect", "/echo"} {
		amend(t, func(l *login) { l.TokenURL = mock.URL + path })
		if err := call(resolved(t)); err == nil || strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), "\x1b") || !strings.Contains(err.Error(), "lx login") {
			t.Errorf("%s: got %q", path, err)
		}
	}
}

func TestLoginServerMustBeEncrypted(t *testing.T) {
	for _, c := range []struct {
		endpoint, server string
		ok               bool
	}{
		{"https://kb.example/mcp", "https://login.example/", true},
		{"https://kb.example/mcp", "http://kb.example/", false},
		{"https://kb.example/mcp", "javascript:alert(1)", false},
		{"http://127.0.0.1:1/mcp", "http://127.0.0.1:2/", true},
		{"http://127.0.0.1:1/mcp", "http://login.example/", false},
		{"http://127.0.0.1:1/mcp", "", false},
	} {
		endpoint, _ := url.Parse(c.endpoint)
		var server authServer
		server.AuthorizationEndpoint, server.TokenEndpoint, server.RegistrationEndpoint = c.server, c.server, c.server
		if err := server.check(endpoint); (err == nil) != c.ok {
			t.Errorf("%q for %s: %v", c.server, c.endpoint, err)
		}
	}
}
