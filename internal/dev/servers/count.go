package servers

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
)

// Counted returns another way to the server, and the number of requests or messages that have gone that way.
func (s *Server) Counted() (via Server, count func() int, err error) {
	via = *s
	if s.MCP != "" {
		log, script := filepath.Join(s.dir, "sent.log"), filepath.Join(s.dir, "counted.sh")
		via.MCP = "sh " + script
		return via, func() int {
			sent, _ := os.ReadFile(log) // There is none before the first.
			return bytes.Count(sent, []byte("\n"))
		}, os.WriteFile(script, fmt.Appendf(nil, "tee -a '%s' | %s\n", log, s.MCP), 0o644)
	}
	address, err := url.Parse(s.URL)
	if err != nil {
		return via, nil, err
	}
	var requests atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: address.Scheme, Host: address.Host})
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		proxy.ServeHTTP(w, r)
	}))
	via.URL, s.stops = listener.URL+address.Path, append(s.stops, listener.Close)
	return via, func() int { return int(requests.Load()) }, nil
}
