package profile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"lx/kb/internal/pace"
	"lx/kb/resources"
)

// Config says where a profile's server is.
type Config struct {
	// MCP is the server of a profile that calls tools.
	MCP resources.Config
	// URL is the server of a profile that makes HTTP requests.
	URL string
	// Token, unless nil, gives what URL is called with. For a login or basic authentication it is USER:PASSWORD.
	Token func(context.Context) (string, error)
	// TokenAdvice tells the user how to give a token.
	TokenAdvice string
	// Transport, unless nil, carries the requests to URL in place of the network.
	Transport http.RoundTripper
	// Trace, unless nil, gets the text of each reply but those of a login. It may be called concurrently.
	Trace func(step, reply string)
	// OnCall, unless nil, runs after each call that succeeds.
	OnCall func(elapsed time.Duration)
}

// Server is a profile with the server that it describes. It connects at its first call.
type Server struct {
	profile *Profile
	config  Config
	link    link
	limiter *pace.Limiter
	batches batches

	mu sync.Mutex
	// nextCall is when the profile's rate allows another call.
	nextCall time.Time
	// outage is why calls fail at once, until outageEnds.
	outage     error
	outageEnds time.Time

	// loggingIn is held while the login step runs, and guards session.
	loggingIn sync.Mutex
	session   *session
}

// link carries requests to a server.
type link interface {
	// Name names the server for messages.
	Name() string
	Close() error
	// prepare works out what a request would send. It is nil if the request is to be left out.
	prepare(ctx context.Context, r *request, vars variables) (sender, error)
}

// sender makes a call, and returns the reply as jq sees it. An error means that none came.
type sender func(context.Context) (reply object, err error)

// Connect checks the configuration. It starts no process and makes no request.
func Connect(p *Profile, config Config) (s *Server, err error) {
	s = &Server{profile: p, config: config, limiter: pace.NewLimiter(p.parallel)}
	switch {
	case p.usesTools && config.MCP.Server == "":
		return nil, fmt.Errorf("%s calls the tools of an MCP server; give that with --mcp", p.File)
	case p.usesTools:
		s.link, err = newToolLink(config.MCP)
	case config.URL == "" || config.MCP.Server != "":
		return nil, fmt.Errorf("%s makes HTTP requests; give the server's address with --url, and no --mcp", p.File)
	default:
		s.link, err = newWebLink(p, config)
	}
	return s, err
}

// Name names the server for messages.
func (s *Server) Name() string { return s.link.Name() }

// Close ends the connection, and the server's process if lx has started one.
func (s *Server) Close() error { return s.link.Close() }

// Command is the words of the command that runs the server, or nil if it has an address.
func (s *Server) Command() []string {
	if tools, ok := s.link.(toolLink); ok {
		return tools.Command()
	}
	return nil
}

// session is the result of one login.
type session struct{ value value }

// loggedIn returns the session, and logs in if there is none but the one that has expired. With no token it is nil.
func (s *Server) loggedIn(ctx context.Context, expired *session) (*session, error) {
	if !s.profile.Has("login") || s.config.Token == nil {
		return nil, nil
	}
	s.loggingIn.Lock()
	defer s.loggingIn.Unlock()
	if s.session != nil && s.session != expired {
		return s.session, nil
	}
	if err := s.knownOutage(ctx); err != nil {
		return nil, err
	}
	web := s.link.(*webLink)
	user, _, err := web.credentials(ctx)
	if err != nil {
		return nil, s.down(ctx, err)
	}
	result, err := s.runOnce(ctx, "login", variables{"user": user, "password": web.passwordMark})
	if err != nil {
		// To try a wrong password again for each waiting call could lock the account.
		return nil, s.down(ctx, fmt.Errorf("cannot log in: %w", err))
	}
	s.session = &session{result}
	return s.session, nil
}

// absent is the error for a step that the profile lacks.
func (s *Server) absent(step, doing string) error {
	return unsupported(fmt.Sprintf("this source cannot %s: %s has no %s step", doing, s.profile.File, step))
}

type unsupported string

func (u unsupported) Error() string        { return string(u) }
func (u unsupported) Is(target error) bool { return target == errors.ErrUnsupported }
