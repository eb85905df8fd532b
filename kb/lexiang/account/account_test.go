package account

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lx/kb/lexiang"
)

func newHome(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, dir)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "LX_MCP_URL", "LX_ACCESS_TOKEN"} {
		t.Setenv(name, "")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, name, text string) {
	t.Helper()
	if text != "" {
		check(t, os.MkdirAll(filepath.Dir(name), 0o700))
		check(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func rustFile() string { return Account{Usual: true}.store().rust }

// Resolve makes no request, so the public endpoint is only ever a string here.
func TestResolve(t *testing.T) {
	const (
		other  = "http://127.0.0.1:1/mcp"
		rust   = `{"access_token":"rust","refresh_token":null,"expires_at":null,"client_id":null}`
		ours   = `{"version":1,"endpoint":"https://mcp.lexiang-app.com/mcp","access_token":"ours"}`
		config = `{"mcp":{"access_token":"config"},"output":{"format":null}}`
	)
	for name, c := range map[string]struct {
		flags                        Flags
		variable, config, ours, rust string
		url, token, err              string
	}{
		"nothing":                  {},
		"flag first":               {flags: Flags{Token: "flag"}, variable: "env", config: config, token: "flag"},
		"then the variable":        {variable: "env", config: config, token: "env"},
		"then the config":          {config: config, ours: ours, token: "config"},
		"then our login":           {ours: ours, rust: rust, token: "ours"},
		"then the Rust login":      {config: `{"mcp":{"access_token":null}}`, rust: rust, token: "rust"},
		"BOM and CRLF":             {config: "\ufeff{\r\n}\r\n", rust: "\ufeff" + rust + "\r\n", token: "rust"},
		"none for another server":  {flags: Flags{URL: other}, config: config, ours: ours, rust: rust, url: other},
		"Rust follows its config":  {config: `{"mcp":{"url":"` + other + `"}}`, ours: ours, rust: rust, url: other, token: "rust"},
		"and goes nowhere else":    {flags: Flags{URL: lexiang.DefaultURL}, config: `{"mcp":{"url":"` + other + `"}}`, rust: rust},
		"a query is the same host": {flags: Flags{URL: lexiang.DefaultURL + "/?preset=all"}, ours: ours, url: lexiang.DefaultURL + "/?preset=all", token: "ours"},
		"a newer login":            {ours: `{"version":2,"expires_at":"soon"}`, err: "newer lx"},
		"a copied login":           {ours: `{"version":1,"endpoint":"` + other + `","access_token":"x"}`, err: "is not a login for"},
		"a blank config token":     {config: `{"mcp":{"access_token":" "}}`, ours: ours, token: "ours"},
		"an address with a CR":     {flags: Flags{URL: other + "\r"}, url: other},
		"a damaged config":         {config: "{\n\"mcp\": {},\n}", err: "config.json: line 3 is not JSON"},
		"a wrong type":             {config: "{\"mcp\":\n{\"url\": 1}}", err: "line 2: mcp.url cannot be a JSON number"},
		"an empty config":          {config: "\n", rust: rust, err: "it is empty"},
		"a damaged login":          {rust: `{"access_token":`, err: "token.json"},
	} {
		t.Run(name, func(t *testing.T) {
			newHome(t)
			t.Setenv("LX_ACCESS_TOKEN", c.variable)
			put(t, ConfigFile(), c.config)
			put(t, Account{URL: lexiang.DefaultURL}.store().ours, c.ours)
			put(t, rustFile(), c.rust)
			got, err := Resolve(c.flags)
			if (err != nil) != (c.err != "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Fatalf("error %v, want %q", err, c.err)
			}
			if err == nil && got.URL != cmp.Or(c.url, lexiang.DefaultURL) || got.heldToken() != c.token {
				t.Errorf("got %q for %s, want %q", got.heldToken(), got.URL, c.token)
			}
		})
	}
}
