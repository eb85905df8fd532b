package emulator

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"

	"lx/kb/lexiang"
)

// InProcessURL is the endpoint of a server reached in process. No such host can exist.
const InProcessURL = "http://emulator.invalid/mcp"

// ClientConfig sets up a client to reach s with no socket, using the token that s now accepts.
func (s *Server) ClientConfig() lexiang.Config {
	return lexiang.Config{URL: InProcessURL, Transport: s, Tokens: lexiang.StaticToken(cmp.Or(s.options.Load().Token, "any"))}
}

// Backend is a new back end over ClientConfig.
func (s *Server) Backend() *lexiang.Backend {
	return lexiang.NewBackend(must(lexiang.NewClient(s.ClientConfig())))
}

// RoundTrip serves a request in process, whatever host it names.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	if s.options.Load().Down {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("connection refused")}
	}
	reply := s.serve(req)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	var body io.Reader = bytes.NewReader(reply.sent())
	if reply.cut {
		body = io.MultiReader(body, brokenConnection{})
	}
	return &http.Response{
		StatusCode:    reply.status,
		Header:        reply.header(),
		ContentLength: int64(len(reply.body)),
		Body:          io.NopCloser(body),
		Request:       req,
	}, nil
}

type brokenConnection struct{}

func (brokenConnection) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }
