package agent

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/mark3labs/mcp-go/server"

	"lx/internal/atomicfile"
	"lx/internal/home"
)

const (
	// TokenVariable holds the bearer token that HTTP clients must send.
	TokenVariable = "LX_HTTP_TOKEN"
	// Endpoint is the path that the server answers at.
	Endpoint = "/mcp"

	// connectionIdle is how long an Mcp-Session-Id stays valid unused. It outlasts
	// its shell, since many clients cannot recover from the loss of one.
	connectionIdle = 7 * 24 * time.Hour
)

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
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", "", err
	}
	lock := flock.New(file + ".lock")
	if err := lock.Lock(); err != nil {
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

// Handler serves MCP's streamable HTTP transport at Endpoint.
func (s *Server) Handler(access Access) http.Handler {
	options := []server.StreamableHTTPOption{
		server.WithSessionIdManager(&connections{pool: s.pool}),
		server.WithSessionIdleTTL(connectionIdle),
		server.WithDisableStreaming(true), // The server never speaks first.
		// With a list, mcp-go checks Host on every interface and not only on loopback.
		server.WithAllowedHosts(append([]string{"localhost"}, access.Hosts...)...),
		// JSON can take six bytes for one of the script's.
		server.WithMaxRequestBodyBytes(6*int64(s.limits.MaxScript) + 64<<10),
	}
	if len(access.Origins) > 0 {
		options = append(options, server.WithStreamableHTTPCORS(server.WithCORSAllowedOrigins(access.Origins...)))
	}
	next := server.NewStreamableHTTPServer(s.mcp, options...)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !access.allowsOrigin(r):
			http.Error(w, "Forbidden: this Origin is not allowed; see --allow-origin", http.StatusForbidden)
		// A browser's preflight cannot carry a token, and reaches no tool.
		case !access.allowsToken(r) && (r.Method != http.MethodOptions || len(access.Origins) == 0):
			w.Header().Set("WWW-Authenticate", `Bearer realm="lx"`)
			http.Error(w, "Unauthorized: send the server's token as 'Authorization: Bearer TOKEN'", http.StatusUnauthorized)
		case r.URL.Path != Endpoint:
			http.Error(w, "Not found: the MCP endpoint is "+Endpoint, http.StatusNotFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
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

// connections issues the Mcp-Session-Id of protocol versions that have one.
type connections struct {
	pool *pool
	open sync.Map
}

func (c *connections) Generate() string {
	id := rand.Text()
	c.open.Store(id, true)
	return id
}

// Validate lets a request with no id through, to be served as those of later versions are.
func (c *connections) Validate(id string) (terminated bool, _ error) {
	_, open := c.open.Load(id)
	return id != "" && !open, nil
}

func (c *connections) Terminate(id string) (refused bool, _ error) {
	c.open.Delete(id)
	c.pool.retire(connectionKey(id))
	return false, nil
}
