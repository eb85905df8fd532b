package lexiang

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"path"
	"strconv"

	"lx/kb"
)

const (
	toolUploadFile   = "file_apply_upload"
	toolUploadToPage = "block_apply_block_attachment_upload"
)

// opensUpload is true of the writes that are safe to repeat: a session that is never used leaves no trace.
func opensUpload(tool string) bool { return tool == toolUploadFile || tool == toolUploadToPage }

// UploadFile makes an attachment under parentID. Its name includes the extension.
func (c *Client) UploadFile(ctx context.Context, parentID, name string, content []byte) (kb.Entry, error) {
	return c.uploadEntry(ctx, Args{"parent_entry_id": parentID}, name, content)
}

// UploadRevision replaces an attachment's bytes. The name must end in the extension that it has now.
func (c *Client) UploadRevision(ctx context.Context, file kb.Entry, name string, content []byte) (kb.Entry, error) {
	return c.uploadEntry(ctx, Args{"parent_entry_id": file.ID, "file_id": file.Target}, name, content)
}

// UploadToPage sends the bytes for an image or attachment block, and returns
// the SessionID to create that block with. It changes nothing by itself.
func (c *Client) UploadToPage(ctx context.Context, entryID, name string, content []byte) (sessionID string, err error) {
	return c.fillSession(ctx, toolUploadToPage, Args{"entry_id": entryID}, name, content)
}

func (c *Client) uploadEntry(ctx context.Context, args Args, name string, content []byte) (kb.Entry, error) {
	args["upload_type"] = "PRE_SIGNED_URL"
	sessionID, err := c.fillSession(ctx, toolUploadFile, args, name, content)
	if err != nil {
		return kb.Entry{}, err
	}
	return c.writeEntry(ctx, "file_commit_upload", Args{"session_id": sessionID})
}

// session is an upload session in any of the shapes that the service gives.
type session struct {
	ID      string    `json:"session_id"`
	URL     string    `json:"upload_url"`
	Inner   *session  `json:"session"`
	Objects []session `json:"objects"`
}

func (s session) unwrap() (id, url string) {
	if s.Inner != nil {
		return s.Inner.unwrap()
	}
	if len(s.Objects) > 0 {
		return s.ID, cmp.Or(s.Objects[0].URL, s.URL)
	}
	return s.ID, s.URL
}

func (c *Client) fillSession(ctx context.Context, tool string, args Args, name string, content []byte) (string, error) {
	mimeType := cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
	args["name"], args["size"], args["mime_type"] = name, strconv.Itoa(len(content)), mimeType
	reply, err := call[session](ctx, c, tool, args)
	if err != nil {
		return "", err
	}
	id, url := reply.unwrap()
	if id == "" {
		return "", c.lacking(tool, "the session's id")
	}
	body, err := c.transfer(ctx, transfer{name: "upload", method: http.MethodPut, url: url, mimeType: mimeType, content: content})
	if err != nil {
		return "", err
	}
	return id, body.Close()
}
