package editor

import (
	"context"
	"encoding/json"

	"lx/internal/app/source"
	"lx/internal/base/jsonrpc"
	"lx/kb/lexiang"
)

func (s *Server) connect(ctx context.Context) (_ *source.Source, err error) {
	if s.service == nil {
		s.service, err = source.Connect(ctx, s.Options.Source)
	}
	return s.service, err
}

// caller gives a tool's data.
type caller func(ctx context.Context, tool string, args lexiang.Args) (json.RawMessage, error)

func (s *Server) call(ctx context.Context, tool string, args lexiang.Args) (json.RawMessage, error) {
	if s.Options.Source.Write == source.WriteNone && !lexiang.ReadOnly(tool, args) {
		return nil, jsonrpc.Errorf(jsonrpc.CodeRequest, "%s may write, and the server was started with --write none", tool)
	}
	service, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := service.Call(ctx, tool, args)
	switch {
	case err != nil || reply.Data != nil:
		return reply.Data, err
	case json.Valid([]byte(reply.Text)):
		return json.RawMessage("{}"), nil
	}
	return json.Marshal(reply.Text)
}

// list is call for every page of a list.
func (s *Server) list(ctx context.Context, tool string, args lexiang.Args) (json.RawMessage, error) {
	service, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	return service.Lexiang.Client().CallAll(ctx, tool, args)
}
