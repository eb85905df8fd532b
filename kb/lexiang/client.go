package lexiang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"lx/kb/internal/pace"
)

// Defaults for the zero fields of a Config.
const (
	DefaultURL           = "https://mcp.lexiang-app.com/mcp"
	DefaultConcurrency   = 32
	DefaultMaxReplyBytes = 64 << 20
)

const defaultTimeout = 30 * time.Second

// writeTimeoutFactor gives writes longer than reads: giving up on one leaves its outcome unknown.
const writeTimeoutFactor = 4

// TokenSource supplies bearer tokens. It is called from many goroutines.
type TokenSource interface {
	// Token returns the current token. It is called for every request.
	Token(ctx context.Context) (string, error)
	// Refresh is called when the server has refused a token. It returns the one
	// to use instead, or the same one if there is no other. Calls are not
	// concurrent, and Token must return the new one afterwards.
	Refresh(ctx context.Context, refused string) (string, error)
}

// StaticToken is a token that cannot be renewed.
type StaticToken string

// Token implements TokenSource.
func (t StaticToken) Token(context.Context) (string, error) { return string(t), nil }

// Refresh implements TokenSource.
func (t StaticToken) Refresh(context.Context, string) (string, error) { return string(t), nil }

// CallInfo describes a finished call.
type CallInfo struct {
	// Tool is the tool's name, or "download" or "upload" for a file transfer.
	Tool string
	// Elapsed includes queueing and retries.
	Elapsed time.Duration
	Err     error
}

// Config sets up a Client. Every field is optional.
type Config struct {
	URL string
	// Company is the tenant's code, sent as company_from.
	Company string
	Tokens  TokenSource
	// LoginAdvice, unless empty, says what to do about a missing or refused token, in place of the usual advice.
	LoginAdvice string
	// Transport carries every request, to the endpoint and to file hosts.
	// The default is the network, with connections kept for reuse.
	Transport http.RoundTripper
	// Concurrency is the most calls in flight at once.
	Concurrency int
	// Timeout bounds one attempt at a read, and a silence during a download. The default is 30 s.
	Timeout       time.Duration
	MaxReplyBytes int64
	// OnCall runs after each call, on the caller's goroutine and with its context.
	OnCall func(context.Context, CallInfo)
	// Sleep waits between attempts. Tests replace it so as not to wait.
	Sleep func(context.Context, time.Duration) error
}

// Client calls the tools of one endpoint as one user. It is safe for concurrent use.
type Client struct {
	config Config
	// address is the endpoint as messages show it, without a query or password.
	address string
	company string
	rpc     *transport.StreamableHTTP
	lastID  atomic.Int64

	clock      *serverClock
	limiter    *pace.Limiter
	health     health
	visibility visibility
	refreshing sync.Mutex
	// bulkyMoves says that the reply to a move of blocks has been long.
	bulkyMoves atomic.Bool
}

// NewClient checks the endpoint's address and makes no request: the service
// needs no initialize, and most runs never call it.
func NewClient(config Config) (*Client, error) {
	config.fillDefaults()
	endpoint, err := url.Parse(config.URL)
	if err != nil || !isWeb(endpoint) {
		return nil, errors.New("the endpoint is not an http or https address; check --url and LX_MCP_URL")
	}
	query := endpoint.Query()
	if config.Company != "" {
		query.Set("company_from", config.Company)
		endpoint.RawQuery = query.Encode()
	}
	clock := new(serverClock)
	rpc, err := transport.NewStreamableHTTP(endpoint.String(),
		transport.WithHTTPBasicClient(&http.Client{Transport: replyReader{config.Transport, config.MaxReplyBytes, clock}}),
		transport.WithHTTPMaxMessageBytes(config.MaxReplyBytes),
		transport.WithHTTPLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, fmt.Errorf("endpoint: %w", err)
	}
	return &Client{
		config:     config,
		address:    publicAddress(endpoint),
		company:    query.Get("company_from"),
		rpc:        rpc,
		clock:      clock,
		limiter:    pace.NewLimiter(config.Concurrency),
		visibility: visibility{scout: make(chan struct{}, 1), known: make(chan struct{})},
	}, nil
}

func (c *Config) fillDefaults() {
	c.URL = cmp.Or(c.URL, DefaultURL)
	c.Concurrency = cmp.Or(max(c.Concurrency, 0), DefaultConcurrency)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	c.MaxReplyBytes = cmp.Or(c.MaxReplyBytes, DefaultMaxReplyBytes)
	if c.Tokens == nil {
		c.Tokens = StaticToken("")
	}
	if c.Transport == nil {
		c.Transport = newNetworkTransport(c.Concurrency)
	}
	if c.Sleep == nil {
		c.Sleep = Sleep
	}
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

func publicAddress(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}

// Close drops the connections kept for reuse.
func (c *Client) Close() {
	(&http.Client{Transport: c.config.Transport}).CloseIdleConnections()
}

// Args are a tool's arguments.
type Args = map[string]any

// Call runs any tool and returns its reply. It is retried only if [ReadOnly] says that is safe.
func (c *Client) Call(ctx context.Context, tool string, args Args) (Envelope, error) {
	var envelope Envelope
	err := c.callTool(ctx, tool, args, func(text []byte) (failure *Error) {
		envelope, failure = parseEnvelope(text)
		return failure
	})
	return envelope, err
}

// call runs a tool whose envelope's data is a T.
func call[T any](ctx context.Context, c *Client, tool string, args Args) (T, error) {
	var data T
	err := c.callTool(ctx, tool, args, func(text []byte) (failure *Error) {
		data, failure = parseData[T](text)
		return failure
	})
	return data, err
}

// request is one JSON-RPC request and the reader of its result. Reading is
// part of an attempt, so that a garbled reply is retried like a lost one.
type request struct {
	// name is the tool or method, for messages.
	name   string
	method mcp.MCPMethod
	params any
	write  bool
	read   func(result []byte) *Error
}

// send makes one attempt, with a second if the token was refused and a new one could be had.
func (c *Client) send(ctx context.Context, req request) *Error {
	token, err := c.config.Tokens.Token(ctx)
	if err != nil {
		return &Error{Kind: BadToken, Message: err.Error(), cause: err}
	}
	failure := c.sendWithToken(ctx, req, token)
	if failure == nil || failure.Kind != BadToken {
		return failure
	}
	renewed, err := c.renewToken(ctx, token)
	if err != nil {
		return (&Error{Kind: BadToken, Message: "renewing it failed: " + err.Error(), cause: err}).without(token)
	}
	if renewed == token {
		return failure
	}
	return c.sendWithToken(ctx, req, renewed)
}

// renewToken refreshes once however many calls were refused together: a refresh token may be single-use.
func (c *Client) renewToken(ctx context.Context, refused string) (string, error) {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if current, err := c.config.Tokens.Token(ctx); err != nil || current != refused {
		return current, err
	}
	return c.config.Tokens.Refresh(ctx, refused)
}

func (c *Client) sendWithToken(ctx context.Context, req request, token string) *Error {
	header, failure := authorization(token)
	if failure != nil {
		return failure
	}
	result, failure := c.exchangeInTurn(ctx, req, header)
	if failure == nil {
		failure = req.read(result)
	}
	if failure == nil {
		return nil
	}
	failure.OutcomeUnknown, failure.anonymous = req.write && failure.Kind.mayHaveRun(), token == ""
	return failure.without(token)
}

// exchangeInTurn holds a slot only while the request is out, not while its reply is decoded.
func (c *Client) exchangeInTurn(ctx context.Context, req request, header http.Header) ([]byte, *Error) {
	if err := c.limiter.Acquire(ctx); err != nil {
		return nil, &Error{Kind: Canceled, cause: err}
	}
	defer c.limiter.Release()
	if wait := c.limiter.Pause(); wait > 0 {
		if err := c.config.Sleep(ctx, wait); err != nil {
			return nil, &Error{Kind: Canceled, cause: err}
		}
	}
	return c.exchange(ctx, req, header)
}

func (c *Client) exchange(ctx context.Context, req request, header http.Header) ([]byte, *Error) {
	timeout := c.config.Timeout
	if req.write {
		timeout *= writeTimeoutFactor
	}
	attempt, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var large largeResult
	response, err := c.rpc.SendRequest(withLargeResult(attempt, &large), transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION,
		ID:      mcp.NewRequestId(c.lastID.Add(1)),
		Method:  string(req.method),
		Params:  req.params,
		Header:  header,
	})
	switch {
	case err == nil && response.Error == nil:
		return large.restore(response.Result), nil
	case err == nil:
		return nil, serviceError(response.Error.Code, response.Error.Message)
	case ctx.Err() != nil:
		return nil, &Error{Kind: Interrupted, cause: context.Cause(ctx)}
	case attempt.Err() != nil:
		return nil, &Error{Kind: TimedOut, Message: "no reply in " + timeout.String()}
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return nil, failure
	}
	return nil, malformed(err.Error())
}
