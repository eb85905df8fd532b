// Package editor is 'lx serve': JSON-RPC 2.0 for an editor's extension, one
// message to a line, answered in order. docs/cli.md lists the methods.
package editor

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"time"

	"lx/internal/base/jsonrpc"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
	"lx/kb/lexiang/demo"
)

const maxMessageBytes = 64 << 20

// Our own error codes.
const (
	codeAuth     = -32001
	codeNotFound = -32002
	codeService  = -32004
)

// Serve answers until "exit" or the end of the input.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.close()
	if from := &s.Options.Source; from.Demo {
		// Every method reads one copy, with nothing cached, so that each sees what another has written.
		shared, err := demo.Server()
		if err != nil {
			return err
		}
		from.DemoTransport, from.MaxAge = shared, 0
	}
	for line, err := range jsonrpc.Lines(in, maxMessageBytes) {
		var request jsonrpc.Request
		failure, tooLong := errors.AsType[*jsonrpc.Error](err)
		if err == nil {
			request, failure = jsonrpc.Parse(line)
		} else if !tooLong {
			return err
		}
		reply := jsonrpc.Reply{ID: request.ID, Error: failure}
		if failure == nil && request.WantsReply() {
			reply = s.answer(ctx, request)
		}
		if reply.Result != nil || reply.Error != nil {
			if _, err := out.Write(append(reply.Encode(), '\n')); err != nil {
				return err
			}
		}
		if failure == nil && request.Method == "exit" {
			break
		}
	}
	return nil
}

func (s *Server) answer(ctx context.Context, request jsonrpc.Request) jsonrpc.Reply {
	start := time.Now()
	result, err := s.dispatch(ctx, request)
	s.Log.Info(request.Method, slog.Duration("took", time.Since(start)), slog.Any("error", err))
	if err != nil {
		return jsonrpc.Reply{ID: request.ID, Error: classify(err)}
	}
	return jsonrpc.Reply{ID: request.ID, Result: result}
}

func classify(err error) *jsonrpc.Error {
	if known, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return known
	}
	code := jsonrpc.CodeInternal
	switch failure, remote := errors.AsType[*lexiang.Error](err); {
	case errors.Is(err, account.ErrNoLogin), lexiang.TokenRefused(err):
		code = codeAuth
	case remote && failure.Kind == lexiang.NoSuchTool:
		return jsonrpc.Errorf(jsonrpc.CodeMethod, "method not found: %v", err)
	case remote && failure.Code != 0:
		return jsonrpc.Errorf(codeService, "MCP error %d: %v", failure.Code, err)
	case errors.Is(err, fs.ErrNotExist):
		code = codeNotFound
	case remote:
		code = codeService
	}
	return jsonrpc.Errorf(code, "%v", err)
}
