// Package editor is 'lx serve': JSON-RPC 2.0 for an editor's extension, one
// message to a line, answered in order. docs/cli.md lists the methods.
package editor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"time"

	"lx/internal/account"
	"lx/kb/lexiang"
)

const maxMessageBytes = 64 << 20

// The error codes: JSON-RPC's own, then ours.
const (
	codeParse    = -32700
	codeRequest  = -32600
	codeMethod   = -32601
	codeParams   = -32602
	codeInternal = -32603
	codeAuth     = -32001
	codeNotFound = -32002
	codeService  = -32004
)

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return e.Message }

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

// Serve answers until "exit" or the end of the input.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.close()
	replies := json.NewEncoder(out)
	replies.SetEscapeHTML(false)
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxMessageBytes)
	for !s.exited && lines.Scan() {
		if reply := s.answer(ctx, bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))); reply != nil {
			reply.Version = "2.0"
			if err := replies.Encode(reply); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a message is longer than the limit of %d MiB", maxMessageBytes>>20)
	}
	return lines.Err()
}

// answer is nil for a blank line or a notification.
func (s *Server) answer(ctx context.Context, line []byte) *response {
	var call request
	switch {
	case len(line) == 0:
		return nil
	case !json.Valid(line):
		return &response{Error: &rpcError{codeParse, "the line is not JSON"}}
	case json.Unmarshal(line, &call) != nil || call.Method == "":
		return &response{ID: call.ID, Error: &rpcError{codeRequest, "a request is one object with a method"}}
	}
	if s.exited = call.Method == "exit"; call.ID == nil {
		return nil
	}
	start := time.Now()
	result, err := s.dispatch(ctx, call)
	s.Log.Info(call.Method, slog.Duration("took", time.Since(start)), slog.Any("error", err))
	if err != nil {
		return &response{ID: call.ID, Error: classify(err)}
	}
	return &response{ID: call.ID, Result: result}
}

func classify(err error) *rpcError {
	if known, ok := errors.AsType[*rpcError](err); ok {
		return known
	}
	failure, remote := errors.AsType[*lexiang.Error](err)
	switch {
	case errors.Is(err, account.ErrNoLogin), lexiang.TokenRefused(err):
		return &rpcError{codeAuth, err.Error()}
	case remote && failure.Kind == lexiang.NoSuchTool:
		return &rpcError{codeMethod, "method not found: " + err.Error()}
	case remote && failure.Code != 0:
		return &rpcError{codeService, fmt.Sprintf("MCP error %d: %v", failure.Code, err)}
	case errors.Is(err, fs.ErrNotExist):
		return &rpcError{codeNotFound, err.Error()}
	case remote:
		return &rpcError{codeService, err.Error()}
	}
	return &rpcError{codeInternal, err.Error()}
}
