package lexiang

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"

	"lx/kb"
)

// ToolCommitUpload makes the entry, or the revision, for the session_id of a file that has been sent.
const ToolCommitUpload = "file_commit_upload"

const (
	toolUploadFile   = "file_apply_upload"
	toolUploadToPage = "block_apply_block_attachment_upload"
)

// opensUpload is true of the writes that are safe to repeat: a session that is never used leaves no trace.
func opensUpload(tool string) bool { return tool == toolUploadFile || tool == toolUploadToPage }

// Upload is a file on its way to be an entry.
type Upload struct {
	// ParentID is the entry to put it under, or with FileID the file's own entry.
	ParentID string
	// FileID, if set, is the file that gets a new revision.
	FileID string
	// Name includes an extension. Extension, if set, is what the service is told instead.
	Name, Extension string
	Content         *io.SectionReader
	// lastCheck, unless nil, can call the upload off just before it takes effect.
	lastCheck func() error
}

// SendFile sends an upload's bytes. Nothing changes until its session is given to [ToolCommitUpload].
func (c *Client) SendFile(ctx context.Context, file Upload) (sessionID string, err error) {
	args := Args{"parent_entry_id": file.ParentID, "upload_type": "PRE_SIGNED_URL"}
	with(args, "file_id", file.FileID)
	with(args, "extension", cmp.Or(file.Extension, strings.ToLower(strings.TrimPrefix(path.Ext(file.Name), "."))))
	return c.fillSession(ctx, toolUploadFile, args, file.Name, file.Content)
}

// UploadFile makes an attachment under parentID. Its name includes the extension.
func (c *Client) UploadFile(ctx context.Context, parentID, name string, content []byte) (kb.Entry, error) {
	return c.uploadEntry(ctx, Upload{ParentID: parentID, Name: name, Content: inMemory(content)})
}

// UploadRevision replaces an attachment's bytes. The name must end in the extension that it has now.
func (c *Client) UploadRevision(ctx context.Context, file kb.Entry, name string, content []byte) (kb.Entry, error) {
	return c.uploadEntry(ctx, Upload{ParentID: file.ID, FileID: file.Target, Name: name, Content: inMemory(content)})
}

// UploadRevisionIf is UploadRevision, unless check fails. That is called once the bytes are sent, and before they count.
func (c *Client) UploadRevisionIf(ctx context.Context, file kb.Entry, name string, content []byte, check func() error) (kb.Entry, error) {
	return c.uploadEntry(ctx, Upload{ParentID: file.ID, FileID: file.Target, Name: name, Content: inMemory(content), lastCheck: check})
}

// UploadToPage sends the bytes for an image or attachment block, and returns
// the SessionID to create that block with. It changes nothing by itself.
func (c *Client) UploadToPage(ctx context.Context, entryID, name string, content []byte) (sessionID string, err error) {
	return c.fillSession(ctx, toolUploadToPage, Args{"entry_id": entryID}, name, inMemory(content))
}

func inMemory(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func (c *Client) uploadEntry(ctx context.Context, file Upload) (kb.Entry, error) {
	sessionID, err := c.SendFile(ctx, file)
	if err == nil && file.lastCheck != nil {
		err = file.lastCheck()
	}
	if err != nil {
		return kb.Entry{}, err
	}
	return c.writeEntry(ctx, ToolCommitUpload, Args{"session_id": sessionID})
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

func (c *Client) fillSession(ctx context.Context, tool string, args Args, name string, content *io.SectionReader) (string, error) {
	mimeType := mimeTypeOf(name)
	args["name"], args["size"], args["mime_type"] = name, strconv.FormatInt(content.Size(), 10), mimeType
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
