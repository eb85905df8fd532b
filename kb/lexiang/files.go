package lexiang

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"lx/kb"
)

// File describes the newest revision of an attachment.
type File struct {
	Size       int64
	RevisionID string
}

type fileReply struct {
	File struct {
		ID         string  `json:"id"`
		Size       *number `json:"size"`
		RevisionID string  `json:"revision_id"`
	} `json:"file"`
}

// An empty file may come with no size.
func (r fileReply) complete() bool { return r.File.RevisionID != "" || r.File.Size != nil }
func (fileReply) fields() string   { return paths("file", "id size revision_id") }

// File describes an attachment.
func (b *Backend) File(ctx context.Context, entry kb.Entry) (File, error) {
	const tool = "file_describe_file"
	reply, err := callFull[fileReply](ctx, b, tool, Args{"file_id": entry.Target})
	if err == nil && reply.File.ID == "" && !reply.complete() {
		err = b.client.lacking(tool, "the file")
	}
	return File{Size: reply.File.Size.value(), RevisionID: reply.File.RevisionID}, err
}

// Size implements kb.Backend.
func (b *Backend) Size(ctx context.Context, entry kb.Entry) (int64, error) {
	file, err := b.File(ctx, entry)
	return file.Size, err
}

// Download implements kb.Backend.
func (b *Backend) Download(ctx context.Context, entry kb.Entry) (io.ReadCloser, error) {
	return b.client.DownloadFile(ctx, entry.Target)
}

// DownloadFile opens a file by id: an attachment's Target, or the file_id of a block.
func (c *Client) DownloadFile(ctx context.Context, fileID string) (io.ReadCloser, error) {
	reply, err := call[struct {
		URL string `json:"url"`
	}](ctx, c, "file_download_file", Args{"file_id": fileID})
	if err != nil {
		return nil, err
	}
	return c.transfer(ctx, transfer{name: "download", method: http.MethodGet, url: reply.URL})
}

// transfer is a request to a signed address on a file host. It carries no
// token, and is safe to repeat: an upload only fills a session.
type transfer struct {
	name, method, url string
	mimeType          string
	content           []byte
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
	req, err := http.NewRequestWithContext(ctx, t.method, t.url, bytes.NewReader(t.content))
	if err != nil {
		return nil, err
	}
	if len(t.content) > 0 {
		req.Body = upload{req.Body, watchdog}
	}
	if t.mimeType != "" {
		req.Header.Set("Content-Type", t.mimeType)
	}
	// Otherwise a file stored compressed would be unpacked on the way.
	req.Header.Set("Accept-Encoding", "identity")
	return (&http.Client{Transport: c.config.Transport}).Do(req)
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
