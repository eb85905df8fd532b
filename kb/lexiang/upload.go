package lexiang

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"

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
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	sessionID, err := c.fillSession(ctx, toolUploadFile, with(args, "extension", extension), name, content)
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

	// Video and audio go to a host that takes its credentials in headers.
	Media   *session                   `json:"client_upload_session"`
	Object  *session                   `json:"object"`
	Headers map[string]json.RawMessage `json:"headers"`
	Auth    map[string]json.RawMessage `json:"auth"`
}

// unwrap finds the session's id, and the part of it that says where the bytes go.
func (s *session) unwrap() (id string, target *session) {
	switch {
	case s.Media != nil && s.Media.ID != "":
		return s.Media.unwrap()
	case s.Inner != nil:
		return s.Inner.unwrap()
	case s.Object != nil && s.Object.URL != "":
		return s.ID, s.Object
	case len(s.Objects) > 0 && s.Objects[0].URL != "":
		return s.ID, &s.Objects[0]
	}
	return s.ID, s
}

// header is what the PUT must carry. Auth also has keys and times that are no header, and are not sent.
func (s *session) header() http.Header {
	header := http.Header{}
	set := func(name string, value json.RawMessage) {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		if text != "" {
			header.Set(name, text)
		}
	}
	for name, value := range s.Headers {
		set(name, value)
	}
	for name, value := range s.Auth {
		switch {
		case name == "XCosSecurityToken":
			set("x-cos-security-token", value)
		case name == "Authorization", strings.Contains(name, "-"):
			set(name, value)
		}
	}
	return header
}

func (c *Client) fillSession(ctx context.Context, tool string, args Args, name string, content []byte) (string, error) {
	mimeType := mimeTypeOf(name)
	args["name"], args["size"], args["mime_type"] = name, strconv.Itoa(len(content)), mimeType
	reply, err := call[session](ctx, c, tool, args)
	if err != nil {
		return "", err
	}
	id, target := reply.unwrap()
	if id == "" {
		return "", c.lacking(tool, "the session's id")
	}
	header := http.Header{"Content-Type": {mimeType}}
	maps.Copy(header, target.header())
	body, err := c.transfer(ctx, transfer{name: "upload", method: http.MethodPut, url: target.URL, header: header, content: content})
	if err != nil {
		return "", err
	}
	return id, body.Close()
}

func mimeTypeOf(name string) string {
	return cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
}
