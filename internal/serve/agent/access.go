package agent

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"lx/internal/base/atomicfile"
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
	lock, err := home.Lock(context.Background(), file+".lock")
	if err != nil {
		return "", "", err
	}
	defer lock.Close()
	saved, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		saved = []byte(rand.Text() + "\n")
		err = atomicfile.Write(file, saved)
	}
	if token = strings.TrimSpace(strings.TrimPrefix(string(saved), "\ufeff")); err == nil && token == "" {
		err = fmt.Errorf("%s is empty; remove it to get a new token", file)
	}
	return token, file, err
}

// admits checks a request's origin and token, and answers one that it refuses.
func (a Access) admits(w http.ResponseWriter, r *http.Request) bool {
	if !a.allowsOrigin(r) {
		http.Error(w, "Forbidden: this Origin is not allowed; see --allow-origin", http.StatusForbidden)
		return false
	}
	if origin := r.Header.Get("Origin"); slices.Contains(a.Origins, origin) {
		// The page may read the replies that do not come from mcp-go too.
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	if a.allowsToken(r) || a.isPreflight(r) {
		return true
	}
	challenge := `Bearer realm="lx"`
	if r.Header.Get("Authorization") != "" {
		challenge += `, error="invalid_token"`
	}
	w.Header().Set("WWW-Authenticate", challenge)
	http.Error(w, "Unauthorized: send the server's token as 'Authorization: Bearer TOKEN'", http.StatusUnauthorized)
	return false
}

// isPreflight is true of a browser's question, which cannot carry a token and reaches no tool.
func (a Access) isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && len(a.Origins) > 0
}

func (a Access) allowsToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return a.Token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(a.Token)) == 1
}

// allowsOrigin admits programs, which send none, the server's own origin, and the listed ones.
func (a Access) allowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	parsed, err := url.Parse(origin)
	return origin == "" || slices.Contains(a.Origins, origin) || err == nil && parsed.Host != "" && strings.EqualFold(parsed.Host, r.Host)
}
