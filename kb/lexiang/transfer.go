package lexiang

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"
)

// transfer is a request to a signed address on a file host. It carries none of
// the user's tokens, and is safe to repeat: an upload only fills a session.
type transfer struct {
	name, method, url string
	header            http.Header
	content           *io.SectionReader
}

func (c *Client) transfer(ctx context.Context, t transfer) (io.ReadCloser, error) {
	target, err := url.Parse(t.url)
	if err != nil || !isWeb(target) {
		return nil, c.lacking(t.name, "a web address for the file")
	}
	start := time.Now()
	var body io.ReadCloser
	failure := c.retry(ctx, func() (failure *Error) {
		body, failure = c.tryTransfer(ctx, t)
		return failure
	})
	if failure != nil {
		failure.Tool, failure.address = t.name, target.Host
	}
	return body, c.finish(ctx, t.name, start, failure)
}

// errStalled ends a transfer in which no byte has moved for Config.Timeout.
var errStalled = errors.New("the file host stopped responding; try again later")

func (c *Client) tryTransfer(ctx context.Context, t transfer) (io.ReadCloser, *Error) {
	attempt, cancel := context.WithCancelCause(ctx)
	watchdog := watchdog{time.AfterFunc(c.config.Timeout, func() { cancel(errStalled) }), c.config.Timeout}
	response, err := c.sendTransfer(attempt, t, watchdog)
	watchdog.timer.Stop()
	if err == nil && response.StatusCode/100 == 2 {
		return download{response.Body, watchdog, cancel}, nil
	}
	defer cancel(nil)
	switch {
	case ctx.Err() != nil:
		return nil, &Error{Kind: Canceled, cause: context.Cause(ctx)}
	case attempt.Err() != nil:
		return nil, &Error{Kind: TimedOut}
	case err != nil:
		return nil, networkError(err)
	}
	defer response.Body.Close()
	return nil, transferError(response)
}

func (c *Client) sendTransfer(ctx context.Context, t transfer, watchdog watchdog) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, t.method, t.url, nil)
	if err != nil {
		return nil, err
	}
	if t.content != nil && t.content.Size() > 0 {
		req.ContentLength = t.content.Size()
		req.Body = upload{io.NopCloser(io.NewSectionReader(t.content, 0, req.ContentLength)), watchdog}
	}
	maps.Copy(req.Header, t.header)
	// Otherwise a file stored compressed would be unpacked on the way.
	req.Header.Set("Accept-Encoding", "identity")
	client := http.Client{Transport: c.config.Transport}
	if t.method == http.MethodPut {
		// A redirect would hand the session's credentials to another host, or turn the PUT into a GET that seems to succeed.
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return client.Do(req)
}

// transferError leaves the body out: a file host's errors quote the signature.
func transferError(response *http.Response) *Error {
	failure := &Error{Status: response.StatusCode, retryAfter: retryAfter(response.Header)}
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		failure.Kind = NotFound
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Kind = Denied
	case status == http.StatusTooManyRequests:
		failure.Kind = Throttled
	case status >= http.StatusInternalServerError:
		failure.Kind = ServerFault
	}
	return failure
}

// watchdog bounds the silences in a transfer, not its length.
type watchdog struct {
	timer   *time.Timer
	timeout time.Duration
}

func (w watchdog) feed() { w.timer.Reset(w.timeout) }

type upload struct {
	io.ReadCloser
	watchdog watchdog
}

func (u upload) Read(p []byte) (int, error) {
	u.watchdog.feed()
	return u.ReadCloser.Read(p)
}

type download struct {
	body     io.ReadCloser
	watchdog watchdog
	cancel   context.CancelCauseFunc
}

func (d download) Read(p []byte) (int, error) {
	d.watchdog.feed()
	defer d.watchdog.timer.Stop()
	return d.body.Read(p)
}

func (d download) Close() error {
	defer d.cancel(nil)
	return d.body.Close()
}
