package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/internal/base/modelapi"
)

// Kind is a kind of failure. The values are shown in JSON.
type Kind string

// The kinds.
const (
	KeyRefused  Kind = "key"
	RateLimited Kind = "rate-limit"
	NoCredit    Kind = "credit"
	TimedOut    Kind = "timeout"
	Unavailable Kind = "unavailable"
	Unreachable Kind = "unreachable"
	CutOff      Kind = "cut-off"
	TooLong     Kind = "context"
	Refused     Kind = "refused"
	BadReply    Kind = "bad-reply"
)

func (k Kind) mayPass() bool {
	return k == RateLimited || k == TimedOut || k == Unavailable || k == CutOff
}

// Failure is why there is no reply. Its message is one line with no secret, whatever the server has said.
type Failure struct {
	Kind    Kind
	message string
	// retryAfter, unless nil, is the wait that the server asks for.
	retryAfter *time.Duration
	tries      int
}

func (f *Failure) Error() string {
	switch {
	case f.retryAfter != nil && *f.retryAfter > longestPause:
		return fmt.Sprintf("%s; it asks for a wait of %v", f.message, *f.retryAfter)
	case f.tries > 1:
		return fmt.Sprintf("%s; gave up after %d tries", f.message, f.tries)
	}
	return f.message
}

func (c *Client) failure(kind Kind, what, said string) *Failure {
	if said = modelapi.Quote(said, c.settings.Key, c.address); said != "" {
		what += ": " + said
	}
	return &Failure{Kind: kind, message: "the model's server at " + c.address.Host + " " + what}
}

func (c *Client) cutOff() *Failure { return c.failure(CutOff, "broke off its reply", "") }

// refusal explains a response whose status is not 200.
func (c *Client) refusal(response *http.Response, body []byte) *Failure {
	var reply struct {
		Error struct{ Message, Type string }
	}
	_ = json.Unmarshal(body, &reply) // Any other body is quoted as it is.
	failure := c.classify(response.StatusCode, reply.Error.Type, cmp.Or(reply.Error.Message, string(body)))
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		failure.retryAfter = new(time.Duration(seconds) * time.Second)
	} else if when, err := http.ParseTime(after); err == nil {
		failure.retryAfter = new(max(0, time.Until(when).Round(time.Second)))
	}
	return failure
}

// classify goes by the status, and by the error's type and words where servers differ. The status is 0 for an error within a stream.
func (c *Client) classify(status int, errorType, said string) *Failure {
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(said), phrase) })
	}
	code := ""
	if status != 0 {
		code = fmt.Sprintf(" (HTTP %d)", status)
	}
	switch {
	case status == http.StatusUnauthorized && c.settings.Key == "":
		return c.failure(KeyRefused, "wants a key"+code+"; set "+KeyVariable, "")
	case status == http.StatusUnauthorized || status == http.StatusForbidden || errorType == "authentication_error":
		return c.failure(KeyRefused, "refused the key"+code+"; check "+KeyVariable+", and that it may use this model", "") // What it says may quote a part of the key.
	case status == http.StatusPaymentRequired || errorType == "insufficient_quota":
		return c.failure(NoCredit, "says that the account has no credit"+code, said)
	case status == http.StatusTooManyRequests || errorType == "rate_limit_error":
		return c.failure(RateLimited, "has reached a rate limit"+code, said)
	case status == http.StatusRequestTimeout || status == http.StatusGatewayTimeout:
		return c.failure(TimedOut, "timed out"+code, said)
	case status == http.StatusRequestEntityTooLarge || mentions("context length", "context size", "context window", "prompt is too long"):
		return c.failure(TooLong, "says that the conversation is too long for the model"+code, said)
	case status == 0 || status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return c.failure(Unavailable, "is failing or overloaded"+code, said)
	case status == http.StatusNotFound:
		return c.failure(Refused, "has no such model or address"+code+"; check "+ModelVariable+" and "+URLVariable, said)
	case status < http.StatusBadRequest:
		return c.failure(Refused, "answered with a redirect or no reply"+code+"; lx follows none, so check "+URLVariable, "")
	}
	return c.failure(Refused, "refused the request"+code, said)
}
