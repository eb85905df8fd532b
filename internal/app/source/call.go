package source

import (
	"context"
	"encoding/json"
	"fmt"

	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
)

// Connect opens Lexiang, or the demo, for a command that calls its tools. It has no Overlay.
func Connect(ctx context.Context, options Options) (s *Source, err error) {
	if len(options.Saved) == 1 {
		options.Paths = nil // Only the shell mounts those.
		if options, err = options.One(); err != nil {
			return nil, err
		} else if options.Account.URL == "" && !options.Demo || options.Profile != "" {
			return nil, fmt.Errorf("the source %s is not Lexiang", options.Name)
		}
	}
	if s = (&Source{Options: options, Write: options.Write}); options.Demo {
		_, err = s.openDemo(options)
	} else {
		_, err = s.openLexiang(ctx, options)
	}
	if err != nil {
		return nil, err
	} else if s.Lexiang == nil {
		return nil, account.ErrNoLogin
	}
	return s, nil
}

// Call runs a Lexiang tool. After one that writes, the entries that it names are not read from the cache.
func (s *Source) Call(ctx context.Context, tool string, args lexiang.Args) (lexiang.Envelope, error) {
	reply, err := s.Lexiang.Client().Call(ctx, tool, args)
	if !lexiang.ReadOnly(tool, args) && (err == nil || lexiang.OutcomeUnknown(err)) {
		ids := entriesNamed(args, reply.Data)
		s.KB.ForgetLists(ids...)
		s.KB.Forget(ids...)
	}
	return reply, err
}

func entriesNamed(args lexiang.Args, data json.RawMessage) (ids []string) {
	if wrapped, ok := args["arguments"].(lexiang.Args); ok {
		args = wrapped
	}
	var reply struct{ Entry lexiang.Args }
	_ = json.Unmarshal(data, &reply) // Most replies describe no entry.
	for _, value := range []any{args["entry_id"], args["parent_id"], args["parent_entry_id"], reply.Entry["id"], reply.Entry["parent_id"]} {
		if id, ok := value.(string); ok {
			ids = append(ids, id)
		}
	}
	return ids
}
