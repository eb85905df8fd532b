package embed

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lx/internal/base/home"
	"lx/internal/dev/embedtest"
)

func endpointOf(t *testing.T, handler http.Handler) *Endpoint {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	e, err := New(Settings{Model: "m", URL: server.URL, Key: "sk-secret"})
	if err != nil {
		t.Fatal(err)
	}
	e.firstPause = 0
	return e
}

func TestAddresses(t *testing.T) {
	for given, want := range map[string]string{
		"http://a:1": "http://a:1/v1/embeddings", "http://a/v1/": "http://a/v1/embeddings",
		"https://a/x/embeddings?version=2": "https://a/x/embeddings?version=2", "localhost:11434": "", "": "", "file:///x": "",
	} {
		address, err := Settings{URL: given}.address()
		if err != nil && (want != "" || !strings.Contains(err.Error(), URLVariable)) || err == nil && address.String() != want {
			t.Errorf("%q gives %v, %v", given, address, err)
		}
	}
}

func TestASavedKeyGoesOnlyToItsAddress(t *testing.T) {
	for _, name := range home.Variables() {
		t.Setenv(name, t.TempDir())
	}
	name, _ := home.Config("config.json")
	_ = os.MkdirAll(filepath.Dir(name), 0o700)
	if err := os.WriteFile(name, []byte("\ufeff"+`{"embed": {"model": "m", "url": "http://a", "key": "k"}}`+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(ModelVariable, "")
	t.Setenv(KeyVariable, "")
	for address, want := range map[string]Settings{"": {"m", "http://a", "k"}, "http://b": {"m", "http://b", ""}} {
		t.Setenv(URLVariable, address)
		if got, err := UserSettings(); got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestBadRepliesAreNamed(t *testing.T) {
	for reply, want := range map[string]string{
		`<html>`: "not that of OpenAI's", `{"data": []}`: "0 for 2 texts",
		`{"data": [{"embedding": [1]}, {"embedding": [1, 2]}]}`:                      "one has 2 numbers",
		`{"data": [{"embedding": []}, {"embedding": []}]}`:                           "one has 0 numbers",
		`{"data": [{"index": 1, "embedding": [1]}, {"index": 1, "embedding": [1]}]}`: "not numbered",
	} {
		e := endpointOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }))
		if _, err := e.Embed(t.Context(), []string{"a", "b"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", reply, err, want)
		}
	}
}

func TestARefusalIsOneLineWithNoKey(t *testing.T) {
	for _, status := range []int{400, 401, 404, 429, 500, 503} {
		server := new(embedtest.Server)
		server.Configure(func(o *embedtest.Options) { o.Refuse = func([]string) int { return status } })
		_, err := endpointOf(t, server).EmbedPatiently(t.Context(), []string{"a", strings.Repeat("b", 500)})
		if err == nil || !strings.Contains(err.Error(), fmt.Sprint("HTTP ", status)) || strings.Contains(err.Error(), "secret") || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("%d: %q", status, err)
		}
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	other := new(embedtest.Server)
	e := endpointOf(t, http.RedirectHandler(endpointOf(t, other).address.String(), http.StatusTemporaryRedirect))
	if _, err := e.Embed(t.Context(), []string{"a"}); err == nil || other.Texts() != nil {
		t.Errorf("the texts went on: %v", err)
	}
}

func TestASyncGetsPastAFussyServer(t *testing.T) {
	server, calls := new(embedtest.Server), 0
	e, texts := endpointOf(t, server), []string{"one", strings.Repeat("two ", 100), "three", "four", "five"}
	want, _ := e.Embed(t.Context(), texts)
	server.Configure(func(o *embedtest.Options) {
		o.Refuse = func(texts []string) int {
			switch calls++; {
			case calls%3 == 0:
				return http.StatusTooManyRequests
			case len(texts) > 2:
				return http.StatusRequestEntityTooLarge
			case slices.ContainsFunc(texts, func(text string) bool { return len(text) > 200 }):
				return http.StatusInternalServerError
			}
			return 0
		}
	})
	got, err := e.EmbedPatiently(t.Context(), texts)
	if err != nil || len(got) != len(want) {
		t.Fatal(len(got), err)
	}
	for i := range want {
		if i != 1 && !slices.Equal(got[i], want[i]) {
			t.Errorf("%q has another's vector", texts[i])
		}
	}
}
