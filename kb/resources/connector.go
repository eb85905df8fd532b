package resources

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// callTimeout bounds one call, and a start, which may include a package manager's download.
const callTimeout = 90 * time.Second

// connector keeps a connection to the server.
type connector struct {
	config Config
	// One of address and command is set.
	address *url.URL
	command []string
	// forTools says that the calls are those of tools, which may write, and so are never repeated here.
	forTools bool

	mu      sync.Mutex
	current *connection
}

// connection is an initialized client, with the process that it talks to, if any.
type connection struct {
	client  *client.Client
	process *process
}

func newConnector(config Config) (c *connector, err error) {
	c = &connector{config: config}
	if scheme, _, _ := strings.Cut(strings.ToLower(config.Server), "://"); scheme != "http" && scheme != "https" {
		c.command, err = splitWords(config.Server)
	} else if c.address, err = url.Parse(config.Server); err != nil || c.address.Host == "" {
		err = errors.New("not a valid address")
	}
	return c, err
}

// Name names the server for messages, without the arguments or query, which may hold a secret.
func (c *connector) Name() string {
	if c.address != nil {
		return "the MCP server at " + c.address.Host
	}
	return "the MCP server run by " + filepath.Base(c.command[0])
}

// Close ends the connection, and the server's process if there is one.
func (c *connector) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil {
		c.current.close()
		c.current = nil
	}
	return nil
}

func (c *connection) close() {
	if c.client != nil {
		c.client.Close()
	}
	if c.process != nil {
		c.process.stop()
	}
}

// call makes a request, which must be a read: if the connection has been lost, it is made again on a new one.
func (c *connector) call(ctx context.Context, request func(context.Context, *client.Client) error) error {
	started := time.Now()
	timed, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	for retried := false; ; retried = true {
		used, err := c.connect(timed)
		if err != nil {
			return c.unavailable(ctx, used, err)
		}
		err = request(timed, used.client)
		if _, lost := errors.AsType[*transport.Error](err); !lost {
			if err == nil && c.config.OnCall != nil {
				c.config.OnCall(ctx, time.Since(started))
			}
			return c.refusal(err)
		}
		if timed.Err() == nil {
			c.drop(used)
		}
		if retried || c.forTools || timed.Err() != nil {
			return c.unavailable(ctx, used, err)
		}
	}
}

func (c *connector) drop(lost *connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == lost {
		c.current = nil
		lost.close()
	}
}

// connect returns the connection. One that failed is returned too, closed, for what it has to say.
func (c *connector) connect(ctx context.Context) (made *connection, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil {
		return c.current, nil
	}
	made = &connection{}
	if c.address != nil {
		made.client, err = c.dial(ctx)
	} else if made.process, err = startProcess(c.command, c.config.Env, c.config.Dir); err == nil {
		made.client, err = initialize(ctx, made.process.transport())
	}
	if err == nil && !c.forTools && made.client.GetServerCapabilities().Resources == nil {
		err = errors.New("it offers no resources; to mount what its tools hold, give --profile")
	}
	if err != nil {
		made.close()
		return made, err
	}
	c.current = made
	return made, nil
}

// dial tries streamable HTTP, and then the older transport of server-sent events.
func (c *connector) dial(ctx context.Context) (*client.Client, error) {
	web := &http.Client{Transport: bearer{cmp.Or(c.config.Transport, http.DefaultTransport), c.address, c.config.Token}}
	quiet := slog.New(slog.DiscardHandler)
	streamable, err := transport.NewStreamableHTTP(c.address.String(), transport.WithHTTPBasicClient(web), transport.WithHTTPLogger(quiet))
	if err != nil {
		return nil, err
	}
	connected, err := initialize(ctx, streamable)
	if errors.Is(err, transport.ErrLegacySSEServer) || errors.Is(err, transport.ErrSessionTerminated) {
		if events, failure := transport.NewSSE(c.address.String(), transport.WithHTTPClient(web), transport.WithSSELogger(quiet)); failure == nil {
			if connected, failure = initialize(ctx, events); failure == nil {
				return connected, nil
			}
		}
		return nil, errors.New("it does not answer MCP at that address")
	}
	return connected, err
}

// bearer sends a token to one origin, and to none that it redirects to.
// mcp-go's own headers miss the request that ends a session.
type bearer struct {
	base   http.RoundTripper
	origin *url.URL
	token  string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if b.token != "" && request.URL.Scheme == b.origin.Scheme && request.URL.Host == b.origin.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.base.RoundTrip(request)
}

// initialize starts with the handshake that most servers have, since some old
// ones hang or exit on the probe for the protocol that replaced it.
func initialize(ctx context.Context, link transport.Interface) (*client.Client, error) {
	request := mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "lx", Version: "1"}}}
	// The link outlives ctx once it is up, so only closing it can end a start that hangs.
	defer context.AfterFunc(ctx, func() { link.Close() })()
	var first error
	for _, version := range []string{mcp.LATEST_LEGACY_PROTOCOL_VERSION, mcp.LATEST_PROTOCOL_VERSION} {
		request.Params.ProtocolVersion = version
		connected := client.NewClient(link)
		err := connected.Start(context.WithoutCancel(ctx))
		if err == nil {
			_, err = connected.Initialize(ctx, request)
		}
		if err == nil {
			return connected, nil
		} else if first == nil {
			first = err
		}
	}
	link.Close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, first
}
