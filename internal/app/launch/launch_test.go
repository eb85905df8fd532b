package launch

import (
	"strings"
	"testing"
)

func TestSecretsAreLeftOut(t *testing.T) {
	t.Setenv("LX_ACCESS_TOKEN", "hush1")
	t.Setenv("LX_RESOURCES_TOKEN", "hush2")
	for _, value := range []string{
		"http://me:hush@proxy.test:8080", "me:hush@proxy.test", "https://hush@kb.test/mcp", "https://kb.test/hush1/mcp", "https://kb.test/mcp?x=hush2",
		"https://kb.test/mcp?access_token=hush", "https://kb.test/mcp?a=1&apiKey=hush", "https://kb.test/mcp?%74oken=hush",
		"server --api-key hush", "server --token=hush", "env GITHUB_TOKEN=hush server", "bridge --header 'Authorization: Bearer hush'",
	} {
		t.Setenv("HTTPS_PROXY", value)
		t.Setenv("LX_MCP_URL", value)
		server, notes, err := Describe("lx", nil)
		if told := strings.Join(notes, "\n"); err != nil || strings.Contains(server.JSON()+told, "hush") || !strings.Contains(told, "HTTPS_PROXY is left out") {
			t.Errorf("%s gave %s, %q, %v", value, server.JSON(), notes, err)
		}
		for _, name := range []string{"url", "mcp", "token"} {
			if _, _, err := Describe("lx", []Flag{{name, value}}); err == nil || strings.Contains(err.Error(), "hush") {
				t.Errorf("--%s %s gave %v", name, value, err)
			}
		}
	}
}

func TestOrdinaryValuesAreKept(t *testing.T) {
	for _, flag := range []Flag{
		{"url", "https://kb.test/mcp?company_from=acme"}, {"mcp", "npx -y @scope/server-keynote@1.2 /home/me/keys"},
		{"path", "/home/me@corp/api-key=notes"}, {"space", "me@corp"},
	} {
		if server, _, err := Describe("lx", []Flag{flag}); err != nil || server.Args[2] != "--"+flag.Name+"="+flag.Value {
			t.Errorf("%v gave %v, %v", flag, server.Args, err)
		}
	}
}
