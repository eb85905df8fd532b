package chat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lx/internal/base/home"
	"lx/internal/base/modelapi"
)

// These tests make no client, so nothing is called.

func TestAddresses(t *testing.T) {
	for _, c := range []struct{ provider, url, want string }{
		{"", "", "ask needs a model"},
		{"other", "", `is "other"`},
		{"", "localhost:11434", "not an http"},
		{"openai", "", "openai https://api.openai.com/v1/chat/completions"},
		{"anthropic", "", "anthropic https://api.anthropic.com/v1/messages"},
		{"", "https://api.anthropic.com", "anthropic https://api.anthropic.com/v1/messages"},
		{"", "http://h/", "openai http://h/v1/chat/completions"},
		{"", "http://h/api/v4?v=1", "openai http://h/api/v4/chat/completions?v=1"},
		{"", "http://h/chat/completions", "openai http://h/chat/completions"},
		{"", "http://h/v1/messages", "anthropic http://h/v1/messages"},
		{"anthropic", "http://h/v1", "anthropic http://h/v1/messages"},
		{"anthropic", "http://h/anthropic/", "anthropic http://h/anthropic/v1/messages"},
	} {
		got, address, err := Settings{modelapi.Settings{Model: "m", URL: c.url, Key: "k"}, c.provider}.resolve()
		if err != nil {
			got = err.Error()
		} else {
			got += " " + address.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q at %q: got %s, want %s", c.provider, c.url, got, c.want)
		}
	}
}

func TestASavedKeyStaysWithItsProvider(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "APPDATA"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv(URLVariable, "")
	t.Setenv(KeyVariable, "")
	name, _ := home.Config("config.json")
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(name, []byte(`{"chat": {"provider": "anthropic", "key": "k"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for provider, want := range map[string]string{"": "k", "Anthropic": "k", "openai": ""} {
		t.Setenv(ProviderVariable, provider)
		if got, err := UserSettings(); err != nil || got.Key != want {
			t.Errorf("%q: %+v, %v", provider, got, err)
		}
	}
}
