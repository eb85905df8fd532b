package emulator

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
)

// filesPath stands for the separate host that the service keeps files on.
const filesPath = "/files/"

func (l *library) sign(name, expires string) string {
	mac := hmac.New(sha256.New, []byte(l.key))
	mac.Write([]byte(name + "?" + expires))
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *Server) serveFile(req *http.Request, options *Options) reply {
	name := strings.TrimPrefix(req.URL.Path, filesPath)
	call, transfer := Call{Tool: "download"}, s.download
	if req.Method == http.MethodPut {
		call, transfer = Call{Tool: "upload"}, s.receive
	}
	answer := func() reply {
		if problem := s.checkSigned(req, name, options); problem != "" {
			return textReply(http.StatusForbidden, problem)
		}
		return transfer(req, name)
	}
	return s.metered(req.Context(), call, options, answer, func(kind FaultKind) reply {
		if kind != CutReply || req.Method == http.MethodPut {
			return textReply(http.StatusBadGateway, "bad gateway")
		}
		whole := answer()
		whole.cut = len(whole.body) > 0
		return whole
	})
}

func (s *Server) checkSigned(req *http.Request, name string, options *Options) (problem string) {
	query := req.URL.Query()
	expires, err := strconv.ParseInt(query.Get("expires"), 10, 64)
	switch {
	case req.Method != http.MethodPut && req.Header.Get("Authorization") != "":
		return "a signed address takes no token"
	case err != nil || !hmac.Equal([]byte(query.Get("signature")), []byte(s.sign(name, query.Get("expires")))):
		return "bad signature"
	case options.Now().Unix() > expires:
		return "the address has expired"
	}
	return ""
}

func (s *Server) download(_ *http.Request, name string) reply {
	fileID, revisionID, _ := strings.Cut(name, "/")
	s.mu.RLock()
	found := s.revision(fileID, revisionID)
	s.mu.RUnlock()
	if found == nil {
		return textReply(http.StatusNotFound, "no such file")
	}
	content, err := found.read()
	if err != nil {
		return textReply(http.StatusInternalServerError, err.Error())
	}
	return reply{status: http.StatusOK, contentType: "application/octet-stream", body: content}
}

func (s *Server) receive(req *http.Request, sessionID string) reply {
	content, err := readBody(req)
	if err != nil {
		return textReply(http.StatusRequestEntityTooLarge, err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	session := s.uploads[sessionID]
	if session == nil {
		return textReply(http.StatusNotFound, "no such upload")
	}
	switch problem := s.checkHeaders(req.Header, sessionID, session); {
	case problem != "":
		return textReply(http.StatusForbidden, problem)
	case len(content) != session.size || req.ContentLength != int64(session.size):
		return textReply(http.StatusForbidden, "the length is not the one declared")
	case session.mimeType != "" && req.Header.Get("Content-Type") != session.mimeType:
		return textReply(http.StatusForbidden, "the content type is not the one declared")
	}
	session.content = append([]byte{}, content...)
	return textReply(http.StatusOK, "stored")
}
