package lexiang

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
	"unicode"

	"lx/kb"
)

// Kind says what went wrong, whichever level of the protocol reported it.
type Kind uint8

// The kinds of failure.
const (
	// Rejected is a request that the service understood and will not carry out.
	Rejected Kind = iota
	// NotFound matches fs.ErrNotExist.
	NotFound
	// Denied matches fs.ErrPermission. The service also says it of some deleted entries.
	Denied
	// NoSuchTool matches errors.ErrUnsupported.
	NoSuchTool
	// BadToken is a token that is missing, wrong or expired.
	BadToken
	// BadEndpoint is an address where something other than the service answers.
	BadEndpoint
	// Unreachable is a failure to connect, so nothing was sent.
	Unreachable
	// Throttled is a request turned away for coming too often.
	Throttled
	// Blocked is an HTTP 403, which a firewall in front of the service also sends.
	Blocked
	// ServerFault is an internal error or a connection lost in mid-call.
	ServerFault
	// Malformed is a reply that cannot be read.
	Malformed
	// TooLarge is a reply over Config.MaxReplyBytes, or a list with no end.
	TooLarge
	// TimedOut is a reply that did not come within Config.Timeout.
	TimedOut
	// Canceled is a call whose context ended before it was sent.
	Canceled
	// Interrupted is a call whose context ended after it was sent.
	Interrupted

	// hidden is a tool that must be reached through call_tool.
	hidden
)

// mayHaveRun reports whether a request that failed so could still have taken effect.
func (k Kind) mayHaveRun() bool {
	return k == ServerFault || k == Malformed || k == TooLarge || k == TimedOut || k == Interrupted
}

// Error is a failed call. Its text is one line and never holds the token.
// It matches kb.ErrUnavailable when other calls would fail too.
type Error struct {
	Kind Kind
	Tool string
	// Code is the service's or JSON-RPC's error code, and Status the HTTP status. Either may be 0.
	Code   int
	Status int
	// Message is the server's or the network's own account.
	Message string
	// OutcomeUnknown marks a write that may or may not have taken effect.
	// Any other failed write has changed nothing.
	OutcomeUnknown bool

	address     string
	loginAdvice string
	unavailable bool
	// anonymous says that no token was sent.
	anonymous  bool
	retryAfter time.Duration
	cause      error
}

// OutcomeUnknown reports whether err is from a write that may have taken effect.
func OutcomeUnknown(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.OutcomeUnknown
}

func (e *Error) Error() string {
	problem, advice := e.explain()
	if detail := e.detail(); detail != "" {
		problem += " (" + detail + ")"
	}
	if e.OutcomeUnknown {
		advice = "the write may or may not have taken effect, so check before repeating it"
	}
	if advice == "" {
		return problem
	}
	return problem + "; " + advice
}

func (e *Error) explain() (problem, advice string) {
	const later = "try again later"
	switch e.Kind {
	case NotFound:
		return "not found on the server", "it may have been deleted"
	case Denied:
		if e.Code == codeNoDownload {
			return "you may view this file but not download it", "read its text, in the .txt beside it"
		}
		return "access denied", "ask its owner for access, unless it was deleted"
	case NoSuchTool, hidden:
		return "the server does not offer the tool " + oneLine(e.Tool), "'lx mcp list' shows those it does"
	case BadToken:
		if e.anonymous {
			return e.address + " needs a login", cmp.Or(e.loginAdvice, "run 'lx login', or set LX_ACCESS_TOKEN")
		}
		return "the token for " + e.address + " is not accepted", cmp.Or(e.loginAdvice, "run 'lx login', or set a new --token or LX_ACCESS_TOKEN")
	case BadEndpoint:
		return e.address + " is not a usable MCP endpoint", "check --url and LX_MCP_URL"
	case Unreachable:
		return "cannot reach " + e.address, "check the network and --url, or read the cache with --offline"
	case Throttled:
		return e.address + " is limiting the rate of calls", later
	case Blocked:
		return e.address + " forbids the request", "check your access and --company, or " + later
	case ServerFault:
		return e.Tool + " failed at " + e.address, later
	case Malformed:
		return "malformed reply to " + e.Tool + " from " + e.address, "check --url, or " + later
	case TooLarge:
		return "the reply to " + e.Tool + " is too large", "open it in the browser instead"
	case TimedOut:
		return e.Tool + " timed out at " + e.address, later
	case Canceled, Interrupted:
		return e.Tool + " was stopped: " + e.cause.Error(), ""
	default:
		return "the server rejected " + e.Tool, ""
	}
}

func (e *Error) detail() string {
	var parts []string
	if e.Status != 0 {
		parts = append(parts, fmt.Sprint("HTTP ", e.Status))
	}
	if e.Code != 0 {
		parts = append(parts, fmt.Sprint("code ", e.Code))
	}
	if message := oneLine(e.Message); message != "" {
		parts = append(parts, message)
	}
	return strings.Join(parts, ": ")
}

// Is maps the failure to the errors that package kb knows.
func (e *Error) Is(target error) bool {
	switch target {
	case kb.ErrUnavailable:
		return e.unavailable
	case kb.ErrViewOnly:
		return e.Code == codeNoDownload
	case fs.ErrNotExist:
		return e.Kind == NotFound
	case fs.ErrPermission:
		return e.Kind == Denied || e.Kind == Blocked && !e.unavailable
	case errors.ErrUnsupported:
		return e.Kind == NoSuchTool || e.Kind == hidden
	}
	return false
}

// Unwrap gives the error of the context or of the token source, if one caused the failure.
func (e *Error) Unwrap() error { return e.cause }

// without removes a secret that the server may have echoed.
func (e *Error) without(secret string) *Error {
	e.Message = redact(e.Message, secret)
	return e
}

// oneLine makes a stranger's text safe and short enough for a terminal.
func oneLine(text string) string {
	const limit = 200
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	runes := []rune(strings.Join(words, " "))
	if len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return string(runes)
}

func malformed(message string) *Error { return &Error{Kind: Malformed, Message: message} }

// hiddenToolText starts the service's answer to a direct call of a hidden tool.
const hiddenToolText = "tool is not allowed"

// The service's error codes, which come in an envelope or as JSON-RPC codes.
const (
	codeTokenExpired     = 41
	codeNotFound         = 71
	codeInternal         = 101
	codeUnauthorized     = 401
	codeForbidden        = 403
	codeTooManyCalls     = 429
	codeNoDownload       = 10066
	codeAccessDenied     = 50021001
	codeImportTooOften   = 50130003
	codeRPCNoMethod      = -32601
	codeRPCNoResource    = -32002
	codeRPCInternal      = -32603
	codeRPCServerFirst   = -32099
	codeRPCServerLast    = -32000
	pauseBetweenImports  = 10 * time.Second
	firstServerFaultCode = 500
	lastServerFaultCode  = 599
)

// serviceError classifies a failure by its code, or by its words if the code is 0.
func serviceError(code int, message string) *Error {
	failure := &Error{Code: code, Message: message}
	switch {
	case strings.HasPrefix(message, hiddenToolText):
		failure.Kind = hidden
	case code == codeRPCNoMethod, saysNoSuchTool(message):
		failure.Kind = NoSuchTool
	case code == codeTokenExpired, code == codeUnauthorized:
		failure.Kind = BadToken
	case code == codeNotFound, code == codeRPCNoResource && strings.Contains(strings.ToLower(message), "not found"):
		failure.Kind = NotFound
	case code == codeForbidden, code == codeAccessDenied, code == codeNoDownload:
		failure.Kind = Denied
	case code == codeTooManyCalls:
		failure.Kind = Throttled
	case code == codeImportTooOften:
		failure.Kind, failure.retryAfter = Throttled, pauseBetweenImports
	case code == 0 && strings.Contains(message, "validation"):
		failure.Kind = Rejected
	case code == 0, code == codeInternal, code == codeRPCInternal,
		code >= codeRPCServerFirst && code <= codeRPCServerLast,
		code >= firstServerFaultCode && code <= lastServerFaultCode:
		failure.Kind = ServerFault
	}
	return failure
}

func saysNoSuchTool(message string) bool {
	message = strings.ToLower(message)
	return strings.HasPrefix(message, "unknown tool") || strings.HasPrefix(message, "tool ") && strings.Contains(message, "not found")
}
