package agent

import (
	"context"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"lx/internal/base/home"
)

// TokenVariable holds the bearer token that HTTP clients must send.
const TokenVariable = "LX_HTTP_TOKEN"

// Access says who may use the server over HTTP.
type Access struct {
	// Token is required of every request.
	Token string
	// Hosts are the names that clients may reach the server by, besides loopback's.
	Hosts []string
	// Origins are the web pages that may call it, as in https://example.com.
	Origins []string

	unguarded bool
}

// ListenAddress completes an address that is only a port with the loopback interface.
func ListenAddress(address string) string {
	const loopback = "127.0.0.1"
	if host, port, err := net.SplitHostPort(address); err == nil && host == "" {
		return net.JoinHostPort(loopback, port)
	} else if strings.Trim(address, "0123456789") == "" {
		return net.JoinHostPort(loopback, address)
	}
	return address
}

// SavedToken returns the user's bearer token and the private file that holds it. The first call makes one.
func SavedToken() (token, file string, err error) {
	if file, err = home.State("http-token"); err != nil {
		return "", "", err
	}
	token, err = home.Secret(context.Background(), file)
	return token, file, err
}

// Unguarded returns the access for a handler whose caller has checked who is asking.
func (a Access) Unguarded() Access {
	a.unguarded = true
	return a
}

// admits checks a request's origin and token, and answers one that it refuses.
func (a Access) admits(w http.ResponseWriter, r *http.Request) bool {
	if !a.AdmitsOrigin(w, r) {
		return false
	}
	if a.unguarded || a.IsPreflight(r) || a.Token != "" && subtle.ConstantTimeCompare([]byte(BearerToken(r)), []byte(a.Token)) == 1 {
		return true
	}
	Unauthorized(w, r, "send the server's token as 'Authorization: Bearer TOKEN'")
	return false
}

// AdmitsOrigin checks which web page a request comes from, and answers one that it refuses.
func (a Access) AdmitsOrigin(w http.ResponseWriter, r *http.Request) bool {
	if !a.allowsOrigin(r) {
		http.Error(w, "Forbidden: this Origin is not allowed; see --allow-origin", http.StatusForbidden)
		return false
	}
	if origin := r.Header.Get("Origin"); slices.Contains(a.Origins, origin) {
		// The page may read the replies that do not come from mcp-go too.
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	return true
}

// Unauthorized answers a request that lacks the right token.
func Unauthorized(w http.ResponseWriter, r *http.Request, advice string) {
	challenge := `Bearer realm="lx"`
	if r.Header.Get("Authorization") != "" {
		challenge += `, error="invalid_token"`
	}
	w.Header().Set("WWW-Authenticate", challenge)
	http.Error(w, "Unauthorized: "+advice, http.StatusUnauthorized)
}

// IsPreflight is true of a browser's question, which cannot carry a token and reaches no tool.
func (a Access) IsPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && len(a.Origins) > 0
}

// BearerToken returns the token that a request carries, or "".
func BearerToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

// allowsOrigin admits programs, which send none, the server's own origin, and the listed ones.
func (a Access) allowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	parsed, err := url.Parse(origin)
	return origin == "" || slices.Contains(a.Origins, origin) || err == nil && parsed.Host != "" && strings.EqualFold(parsed.Host, r.Host)
}
