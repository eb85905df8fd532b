package account

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAuthorizeRenewsARefusedToken(t *testing.T) {
	server := loggedIn(t)
	user, err := OfServer(resolved(t).URL, "wiki").WithToken("")
	check(t, err)
	server.ExpireTokens()
	client := http.Client{Transport: user.Authorize(http.DefaultTransport)}
	response, err := client.Post(user.URL, "application/json", strings.NewReader(ping))
	check(t, err)
	response.Body.Close()
	if response.StatusCode != http.StatusOK || server.Renewals() != 1 {
		t.Errorf("%s, after %d renewals", response.Status, server.Renewals())
	}
}

func TestAuthorizeKeepsTheTokenToItsOrigin(t *testing.T) {
	newHome(t)
	var seen []string
	note := func(r *http.Request) { seen = append(seen, r.Header.Get("Authorization")) }
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { note(r) }))
	defer other.Close()
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		note(r)
		http.Redirect(w, r, other.URL, http.StatusFound)
	}))
	defer own.Close()
	user, err := OfServer(own.URL, "").WithToken("secret")
	check(t, err)
	response, err := (&http.Client{Transport: user.Authorize(http.DefaultTransport)}).Get(own.URL)
	check(t, err)
	response.Body.Close()
	if got := strings.Join(seen, ","); got != "Bearer secret," {
		t.Errorf("the servers saw %q", got)
	}
}

func TestASourceHasItsOwnLoginOrElseItsEndpoints(t *testing.T) {
	newHome(t)
	const address = "http://127.0.0.1:1/mcp"
	for source, token := range map[string]string{"": "shared", "own": "its own"} {
		_, err := OfServer(address, source).SaveToken(t.Context(), token)
		check(t, err)
	}
	t.Setenv(TokenVariable, "variable")
	for _, test := range []struct {
		endpointVariable string
		flags            Flags
		want             string
	}{
		{"", Flags{URL: address, Source: "own"}, "its own"},
		{"", Flags{URL: address, Source: "another"}, "shared"},
		{"", Flags{URL: address + "/2", Source: "own"}, ""},
		{address, Flags{URL: address, Source: "own"}, "its own"},
		{address, Flags{URL: address, Source: "another"}, "variable"},
		{address, Flags{URL: address, Source: "own", Token: "flag"}, "flag"},
	} {
		t.Setenv("LX_MCP_URL", test.endpointVariable)
		if user, err := Resolve(test.flags); err != nil || user.heldToken() != test.want {
			t.Errorf("%+v: the token is %q, %v", test, user.heldToken(), err)
		}
	}
}
