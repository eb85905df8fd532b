package emulator

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"path"
	"strconv"
	"strings"
)

// fileType is the entry type that an upload of this name gets.
func fileType(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".mp4", ".mov", ".avi", ".mkv", ".webm":
		return typeVideo
	case ".mp3", ".wav", ".m4a", ".aac", ".flac", ".ogg":
		return typeAudio
	}
	return typeFile
}

// mediaSession is the reply to an upload of video or audio. Those go to a host that
// takes its credentials in headers, and auth also has members that are no header.
func (r *request) mediaSession(id, url string) object {
	want := r.mediaHeaders(id)
	return object{"client_upload_session": object{"session_id": id, "object": object{
		"upload_url": url,
		"headers":    object{"x-cos-meta-session": want.Get("X-Cos-Meta-Session")},
		"auth": object{
			"Authorization": want.Get("Authorization"), "XCosSecurityToken": want.Get("X-Cos-Security-Token"),
			"x-cos-acl": want.Get("X-Cos-Acl"), "SecretKey": "not a header", "ExpiredTime": r.at.now.Unix() + defaultLinkSeconds,
		},
	}}}
}

// mediaHeaders is what the PUT of a video or audio session must carry.
func (l *library) mediaHeaders(sessionID string) http.Header {
	return http.Header{
		"Authorization": {"q-signature=" + l.sign(sessionID, "put")}, "X-Cos-Security-Token": {l.sign(sessionID, "token")},
		"X-Cos-Meta-Session": {sessionID}, "X-Cos-Acl": {"private"},
	}
}

// checkHeaders says what is wrong with the headers of an upload, if anything is.
func (l *library) checkHeaders(sent http.Header, sessionID string, session *upload) (problem string) {
	if !session.media {
		if sent.Get("Authorization") != "" {
			return "a signed address takes no token"
		}
		return ""
	}
	for name, want := range l.mediaHeaders(sessionID) {
		if sent.Get(name) != want[0] {
			return "the header " + name + " is not the session's"
		}
	}
	for _, name := range []string{"SecretKey", "ExpiredTime", "XCosSecurityToken"} {
		if sent.Get(name) != "" {
			return name + " is no header"
		}
	}
	return ""
}

// asset finds a file inside a page, or nil. A page that was not made by uploads
// names files that nobody has sent, and each of those is a small picture.
func (l *library) asset(fileID string) *revision {
	if found := l.assets[fileID]; found != nil || l.files[fileID] != nil {
		return found
	}
	for _, n := range l.nodes {
		if n.page != nil && n.page.namesFile(fileID) {
			return storedRevision(fileID, placeholder(fileID), n.created)
		}
	}
	return nil
}

func (p *page) namesFile(fileID string) bool {
	if text, err := p.text(); err != nil || !bytes.Contains(text, []byte(fileID)) {
		return false
	}
	blocks, _ := p.encoded() // The text has been read, so this cannot fail.
	return bytes.Contains(blocks, []byte(`"file_id":`+strconv.Quote(fileID)))
}

// placeholder is a picture whose pixels are the id's bytes, so that no two are alike.
func placeholder(fileID string) []byte {
	picture := &image.Gray{Pix: []byte(fileID), Stride: len(fileID), Rect: image.Rect(0, 0, len(fileID), 1)}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // It fails only for an empty id, which no page names.
	return encoded.Bytes()
}
