package account

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"lx/kb/lexiang/emulator"
)

func TestLoginAndRenewalInEachShape(t *testing.T) {
	for _, options := range []emulator.Options{{OAuth: true}, {OAuth: true, Early: true}, {OAuth: true, SpecLogin: true}} {
		newHome(t)
		server, err := emulator.New(nil, options)
		check(t, err)
		listener := httptest.NewServer(server)
		defer listener.Close()
		put(t, ConfigFile(), fmt.Sprintf(`{"mcp":{"url":"%s/mcp"}}`, listener.URL))
		logIn(t)
		for range 2 {
			server.ExpireTokens()
			check(t, call(resolved(t)))
		}
		if server.Renewals() != 2 {
			t.Errorf("%+v: %d renewals", options, server.Renewals())
		}
	}
}

func TestDiscovery(t *testing.T) {
	const (
		endpoints = `"authorization_endpoint":"HOST/a","token_endpoint":"HOST/t"`
		sound     = `{"issuer":"HOST/t1",` + endpoints + `,"code_challenge_methods_supported":["S256"]}`
		resource  = `{"resource":"HOST/mcp","authorization_servers":["HOST/t1"],"scopes_supported":["all"]}`
	)
	described, issued := resourceMetadata+"/mcp", serverMetadata+"/t1"
	for _, c := range []struct {
		name, challenge string
		documents       map[string]string
		want            string
	}{
		{"path form", "", map[string]string{described: resource, issued: sound}, "HOST/mcp [all]"},
		{"named by the refusal", `Bearer realm="kb", scope="read write", resource_metadata="HOST/meta"`, map[string]string{"/meta": resource, issued: sound}, "HOST/mcp [read write]"},
		{"at the root, for the whole host", "", map[string]string{resourceMetadata: strings.Replace(resource, "/mcp", "/", 1), issued: sound}, "HOST/ [all]"},
		{"OpenID, inserted", "", map[string]string{described: resource, openIDMetadata + "/t1": sound}, "HOST/mcp [all]"},
		{"OpenID, appended", "", map[string]string{described: resource, "/t1" + openIDMetadata: sound}, "HOST/mcp [all]"},
		{"RFC 8414 alone", "", map[string]string{serverMetadata + "/mcp": sound, resourceMetadata: `{"code":404}`}, "HOST/mcp []"},
		{"another resource", "", map[string]string{described: strings.Replace(resource, "/mcp", "/m", 1), issued: sound}, "would issue a token for"},
		{"another issuer", "", map[string]string{described: resource, issued: strings.Replace(sound, "t1", "t2", 1)}, "calls itself"},
		{"no word on PKCE", "", map[string]string{described: resource, issued: "{" + endpoints + "}"}, "code_challenge_methods_supported"},
		{"only plain PKCE", "", map[string]string{serverMetadata: strings.Replace(sound, "S256", "plain", 1)}, "S256"},
		{"nothing", "", nil, "offers no browser login"},
	} {
		var mock *httptest.Server
		mock = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			document, found := c.documents[r.URL.Path]
			if !found {
				w.Header().Set("WWW-Authenticate", strings.ReplaceAll(c.challenge, "HOST", mock.URL))
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, strings.ReplaceAll(document, "HOST", mock.URL))
		}))
		server, err := discover(t.Context(), mock.URL+"/mcp")
		got := fmt.Sprint(server.resource, " ", server.scopes)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(strings.ReplaceAll(got, mock.URL, "HOST"), c.want) {
			t.Errorf("%s: %s", c.name, got)
		}
		mock.Close()
	}
}
