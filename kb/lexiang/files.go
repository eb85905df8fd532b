package lexiang

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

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
	open := func() (io.ReadCloser, error) {
		return c.transfer(ctx, transfer{name: "download", method: http.MethodGet, url: reply.URL})
	}
	body, err := open()
	if err != nil {
		return nil, err
	}
	return &resuming{ReadCloser: body, reopen: open}, nil
}

// resuming reads on after a broken connection by fetching the file again and
// skipping what it has given out. A signed address always names the same bytes.
type resuming struct {
	io.ReadCloser
	reopen   func() (io.ReadCloser, error)
	given    int64
	skip     int64
	reopened int
}

func (r *resuming) Read(p []byte) (int, error) {
	for {
		n, err := r.readPastSkip(p)
		r.given += int64(n)
		switch {
		case err == nil || errors.Is(err, io.EOF):
			return n, err
		case n > 0:
			return n, nil // The next read meets the error again.
		case r.reopened == maxAttempts || errors.Is(err, errStalled):
			return 0, fmt.Errorf("the download broke off after %d bytes: %w", r.given, err)
		}
		body, err := r.reopen()
		if err != nil {
			return 0, err
		}
		r.Close()
		r.ReadCloser, r.skip, r.reopened = body, r.given, r.reopened+1
	}
}

func (r *resuming) readPastSkip(p []byte) (int, error) {
	if r.skip > 0 {
		skipped, err := io.CopyN(io.Discard, r.ReadCloser, r.skip)
		if r.skip -= skipped; err != nil {
			return 0, io.ErrUnexpectedEOF
		}
	}
	return r.ReadCloser.Read(p)
}
