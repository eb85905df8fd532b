package emulator

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"lx/internal/base/jsonrpc"
)

const (
	companyCode     = "demo"
	maxRequestBytes = 64 << 20
	protocolVersion = "2024-11-05"
)

// reply is an HTTP response, held until its latency has passed.
type reply struct {
	status      int
	contentType string
	body        []byte
	// cut sends only half of the body.
	cut bool
	// location is where a redirect leads.
	location string
	// challenge tells a client that is refused how to log in.
	challenge string
}

func textReply(status int, text string) reply {
	return reply{status: status, contentType: "text/plain; charset=utf-8", body: []byte(text + "\n")}
}

func jsonReply(value any) reply {
	body, err := json.Marshal(value)
	if err != nil {
		return textReply(http.StatusInternalServerError, err.Error())
	}
	return reply{status: http.StatusOK, contentType: "application/json", body: body}
}

func (r reply) header() http.Header {
	header := http.Header{"Content-Type": {r.contentType}, "Content-Length": {strconv.Itoa(len(r.body))}}
	if r.status == http.StatusTooManyRequests {
		header.Set("Retry-After", "1")
	}
	if r.status == http.StatusMethodNotAllowed {
		header.Set("Allow", http.MethodPost)
	}
	if r.location != "" {
		header.Set("Location", r.location)
	}
	if r.challenge != "" {
		header.Set("WWW-Authenticate", r.challenge)
	}
	return header
}

func (r reply) sent() []byte {
	if r.cut {
		return r.body[:len(r.body)/2]
	}
	return r.body
}

// ServeHTTP serves MCP at / and /mcp, signed addresses under /files/, and the counts at /calls.
func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	reply := s.serve(req)
	for name, values := range reply.header() {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.sent()) // A client that has left needs no answer.
}

func (s *Server) serve(req *http.Request) reply {
	options := s.options.Load()
	switch path := req.URL.Path; {
	case !isLocalOrigin(req.Header.Get("Origin")):
		return textReply(http.StatusForbidden, "web pages of other machines may not call the emulator")
	case path == "/calls":
		if req.Method == http.MethodDelete {
			s.ResetCalls()
		}
		return jsonReply(s.Calls())
	case options.Down:
		return textReply(http.StatusServiceUnavailable, "service unavailable")
	case isOAuth(path, options):
		return s.authority.serve(req, options)
	case strings.HasPrefix(path, filesPath):
		return s.serveFile(req, options)
	case path != "/mcp" && path != "/" && path != "":
		return textReply(http.StatusNotFound, "the MCP endpoint is /mcp")
	case req.Method != http.MethodPost:
		return textReply(http.StatusMethodNotAllowed, "send JSON-RPC by POST")
	case !strings.HasPrefix(req.Header.Get("Content-Type"), "application/json"):
		return textReply(http.StatusUnsupportedMediaType, "send application/json")
	}
	body, err := readBody(req)
	if err != nil {
		return textReply(http.StatusRequestEntityTooLarge, err.Error())
	}
	reply := s.serveRPC(req, body, options)
	if options.SSE && reply.contentType == "application/json" {
		reply.contentType, reply.body = "text/event-stream", slices.Concat([]byte("event: message\ndata: "), reply.body, []byte("\n\n"))
	}
	return reply
}

// isLocalOrigin keeps the folder from a web site that has pointed its own name at this machine.
func isLocalOrigin(origin string) bool {
	page, err := url.Parse(origin)
	return origin == "" || err == nil && (page.Hostname() == "localhost" || net.ParseIP(page.Hostname()).IsLoopback())
}

func readBody(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	return io.ReadAll(http.MaxBytesReader(nil, req.Body, maxRequestBytes))
}

// visit is what a tool knows about the request that it serves.
type visit struct {
	switches *Options
	// origin is the scheme and host by which the client reached us.
	origin string
	preset string
	// tool and args are those of a tools/call, unwrapped if wrapped says that it came through call_tool.
	tool    string
	args    json.RawMessage
	wrapped bool
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit { return ctx.Value(visitKey{}).(*visit) }

// rpcRequest is as much of a request as is needed before mcp-go takes over.
type rpcRequest struct {
	ID     mcp.RequestId `json:"id"`
	Method mcp.MCPMethod `json:"method"`
	Params struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
		Cursor    string          `json:"cursor"`
		Meta      *mcp.Meta       `json:"_meta"`
	} `json:"params"`
}

// parseRPC answers, in mcp-go's place, a message that a server of our one protocol version would not take.
func parseRPC(req *http.Request, body []byte) (rpc rpcRequest, refusal reply) {
	request, failure := jsonrpc.Parse(body)
	_ = json.Unmarshal(body, &rpc) // mcp-go reports what is wrong with the params.
	switch {
	case failure != nil:
		refusal = jsonReply(json.RawMessage(jsonrpc.Reply{ID: request.ID, Error: failure}.Encode()))
		refusal.status = http.StatusBadRequest
	case mcp.IsModernProtocol(req.Header.Get(mcp.HeaderProtocolVersion)), mcp.IsModernProtocol(rpc.Params.Meta.ProtocolVersion()):
		refusal = textReply(http.StatusBadRequest, "the only protocol version is "+protocolVersion)
	case request.Method == "":
		refusal.status = http.StatusAccepted
	case rpc.Params.Cursor != "":
		refusal = jsonReply(mcp.NewJSONRPCError(rpc.ID, mcp.INVALID_PARAMS, "no such cursor", nil))
	}
	return rpc, refusal
}

func newVisit(req *http.Request, rpc rpcRequest, options *Options) *visit {
	v := &visit{switches: options, origin: "http://" + req.Host, preset: req.URL.Query().Get("preset"), tool: rpc.Params.Name, args: rpc.Params.Arguments}
	if req.TLS != nil {
		v.origin = "https://" + req.Host
	}
	var inner struct {
		Tool      string          `json:"tool_name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if v.tool == "call_tool" && json.Unmarshal(v.args, &inner) == nil && inner.Tool != "" {
		v.tool, v.args, v.wrapped = inner.Tool, inner.Arguments, true
	}
	return v
}

func (v *visit) call() Call {
	tool := toolsByName()[v.tool]
	if tool != nil && !v.wrapped && !v.shows(tool) {
		return Call{Tool: Refused, Args: v.args}
	}
	return Call{Tool: v.tool, Args: v.args, Write: tool != nil && tool.write}
}

func (s *Server) serveRPC(req *http.Request, body []byte, options *Options) reply {
	rpc, refusal := parseRPC(req, body)
	if refusal.status != 0 {
		return refusal
	}
	visit := newVisit(req, rpc, options)
	answer := func() reply {
		if refusal, refused := s.authenticate(req, rpc.ID, options); refused {
			return refusal
		}
		response := s.mcp().HandleMessage(context.WithValue(req.Context(), visitKey{}, visit), body)
		if response == nil {
			return reply{status: http.StatusAccepted}
		}
		return jsonReply(response)
	}
	if rpc.Method != mcp.MethodToolsCall {
		return answer()
	}
	return s.metered(req.Context(), visit.call(), options, answer, func(kind FaultKind) reply { return faultReply(kind, rpc.ID) })
}

func (s *Server) authenticate(req *http.Request, id mcp.RequestId, options *Options) (refusal reply, refused bool) {
	company := req.URL.Query().Get("company_from")
	switch {
	case !s.accepts(req, options):
		return refuseToken(req, options), true
	case company != "" && company != companyCode:
		return textReply(http.StatusUnauthorized, "company_from is not the token's company"), true
	case !options.TokenExpiry.IsZero() && !options.Now().Before(options.TokenExpiry):
		return jsonReply(mcp.NewJSONRPCError(id, codeTokenExpired, "token expired", nil)), true
	}
	return reply{}, false
}

// metered counts a call and applies its latency and fault.
func (s *Server) metered(ctx context.Context, call Call, options *Options, answer func() reply, fail func(FaultKind) reply) reply {
	s.called.Store(true)
	due := time.Now().Add(options.Latency)
	fault := s.meter.begin(call, options)
	defer s.meter.end(fault)
	var result reply
	if fault.Kind == NoFault || fault.After {
		result = answer()
	}
	if fault.Kind != NoFault {
		result = fail(fault.Kind)
	}
	if options.Latency > 0 {
		select {
		case <-time.After(time.Until(due)):
		case <-ctx.Done():
		}
	}
	return result
}

func faultReply(kind FaultKind, id mcp.RequestId) reply {
	result := func(result *mcp.CallToolResult) reply { return jsonReply(mcp.NewJSONRPCResultResponse(id, result)) }
	switch kind {
	case RPCError:
		return jsonReply(mcp.NewJSONRPCError(id, mcp.INTERNAL_ERROR, "internal error", nil))
	case ToolError:
		return result(mcp.NewToolResultError("the upstream service did not respond"))
	case CodeError:
		return result(errorResult(&serviceError{codeInternal, "internal error"}))
	case CutReply:
		whole := result(mcp.NewToolResultText(envelope([]byte("{}"))))
		whole.cut = true
		return whole
	case Garbage:
		return result(mcp.NewToolResultText(`{"code":0,"data":{"`))
	case TooManyHTTP:
		return textReply(http.StatusTooManyRequests, "too many requests")
	case TooManyCode:
		return result(errorResult(&serviceError{codeTooManyCalls, "too many requests"}))
	case Firewall:
		return reply{status: http.StatusForbidden, contentType: "text/html", body: []byte("<h1>Blocked</h1>")}
	default:
		return textReply(http.StatusBadGateway, "bad gateway")
	}
}
