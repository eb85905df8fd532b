package lexiang

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	connectTimeout = 5 * time.Second
	// streamGrace is how long an event stream may stay open after its answer
	// before we give up its connection.
	streamGrace = 100 * time.Millisecond
	// maxErrorBytes is how much of a failed reply's body is read for its message.
	maxErrorBytes = 16 << 10
)

func newNetworkTransport(concurrency int) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: 2 * connectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: concurrency,
		IdleConnTimeout:     45 * time.Second,
		ReadBufferSize:      32 << 10,
	}
}

func authorization(token string) (http.Header, *Error) {
	header := http.Header{"User-Agent": {"lx"}}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, &Error{Kind: BadToken, Message: "it holds a space or a character that no token has"}
	}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return header, nil
}

// replyReader sits under mcp-go, which would lose the status and Retry-After
// of a failure, and the connection of a reply that it does not read to the end.
// Any status but 200 becomes an *Error, so no redirect is ever followed.
type replyReader struct {
	next     http.RoundTripper
	maxBytes int64
	clock    *serverClock
}

func (r replyReader) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(req)
	if err != nil {
		return nil, networkError(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response)
	}
	r.clock.observe(response.Header)
	body, failure := r.readBody(response)
	if failure != nil {
		return nil, failure
	}
	if bytes.HasPrefix(body, []byte(hiddenToolText)) {
		return nil, serviceError(0, string(body))
	}
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(setResultAside(req.Context(), body)))
	return &whole, nil
}

func (r replyReader) readBody(response *http.Response) ([]byte, *Error) {
	var body bytes.Buffer
	var err error
	if response.ContentLength <= r.maxBytes {
		body.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
			err = readEvents(&body, response.Body, r.maxBytes+1)
		} else {
			_, err = body.ReadFrom(io.LimitReader(response.Body, r.maxBytes+1))
		}
	}
	switch {
	case max(response.ContentLength, int64(body.Len())) > r.maxBytes:
		return nil, &Error{Kind: TooLarge, Message: fmt.Sprintf("the limit is %d bytes", r.maxBytes)}
	case err != nil:
		return nil, &Error{Kind: ServerFault, Message: "the reply was cut short: " + err.Error()}
	}
	return body.Bytes(), nil
}

// readEvents reads an event stream to its end, or until just after its answer if the server keeps it open.
func readEvents(into *bytes.Buffer, stream io.ReadCloser, limit int64) error {
	chunk := make([]byte, 16<<10)
	for int64(into.Len()) < limit {
		n, err := stream.Read(chunk)
		into.Write(chunk[:n])
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if holdsAnswer(into.Bytes()) {
			defer time.AfterFunc(streamGrace, func() { stream.Close() }).Stop()
			_, _ = into.ReadFrom(io.LimitReader(stream, limit)) // The answer is in; the rest only frees the connection.
			break
		}
	}
	return nil
}

// holdsAnswer reports whether events end with a whole event, and one of them is a JSON-RPC response.
func holdsAnswer(events []byte) bool {
	ended := bytes.HasSuffix(events, []byte("\n\n")) || bytes.HasSuffix(events, []byte("\r\n\r\n"))
	return ended && (bytes.Contains(events, []byte(`"result":`)) || bytes.Contains(events, []byte(`"error":`)))
}

// networkError tells a request that never left from one that may have arrived.
func networkError(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // The address may be signed.
	}
	failure := &Error{Kind: ServerFault, Message: err.Error()}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		failure.Kind, failure.Message = Unreachable, op.Err.Error()
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	if badCertificate || notTLS {
		failure.Kind = BadEndpoint
	}
	return failure
}

func statusError(response *http.Response) *Error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // The status is enough without it.
	failure := bodyError(body)
	failure.Status = response.StatusCode
	failure.retryAfter = retryAfter(response.Header)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		failure.Kind = BadToken
	case status == http.StatusTooManyRequests:
		failure.Kind = Throttled
	case failure.Kind == hidden || failure.Kind == NoSuchTool:
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		failure.Kind = ServerFault
	case failure.Code != 0:
	case status == http.StatusForbidden:
		failure.Kind = Blocked
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge:
		failure.Kind = Rejected
	case status < http.StatusMultipleChoices:
		failure.Kind = Malformed
	default:
		failure.Kind = BadEndpoint
		if target, err := response.Location(); err == nil {
			failure.Message = "it redirects to " + publicAddress(target)
		}
	}
	return failure
}

// bodyError reads an envelope, a JSON-RPC error or prose. A web page says nothing useful in one line.
func bodyError(body []byte) *Error {
	var reply struct {
		status
		Error *status `json:"error"`
	}
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")):
		return serviceError(0, "")
	case json.Unmarshal(body, &reply) != nil:
		return serviceError(0, string(body))
	case reply.Error != nil:
		reply.status = *reply.Error
	}
	return serviceError(int(reply.Code.value()), reply.Message)
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, (24*time.Hour).Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
