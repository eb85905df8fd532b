package editor

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"lx/internal/base/jsonrpc"
	"lx/kb/lexiang"
	"lx/kb/lexiang/catalog"
)

// handler answers a method. Its parameters are under the names that tools use, as many go on to one unread.
type handler func(context.Context, lexiang.Args) (json.RawMessage, error)

// none is the parameters of a method that takes none, or the result of one that has none.
type none struct{}

// typed makes a handler of a method that reads its parameters and builds its result.
func typed[Params, Result any](method func(context.Context, Params) (Result, error)) handler {
	return func(ctx context.Context, args lexiang.Args) (json.RawMessage, error) {
		params, err := decode[Params](args)
		if err != nil {
			return nil, err
		}
		result, err := method(ctx, params)
		if err != nil {
			return nil, err
		}
		return jsonrpc.Marshal(result), nil
	}
}

func decode[Params any](args lexiang.Args) (params Params, err error) {
	err = json.Unmarshal(jsonrpc.Marshal(args), &params)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = jsonrpc.Errorf(jsonrpc.CodeParams, "%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return params, err
}

// parseParams also takes names in camel case, which the VS Code extension sometimes sends.
func parseParams(raw json.RawMessage, needs string) (lexiang.Args, error) {
	args := lexiang.Args{}
	if raw != nil && string(raw) != "null" {
		given, err := catalog.ParseArgs(raw)
		if err != nil {
			return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "params: %v", err)
		}
		for name, value := range given {
			if snake := snakeCase(name); snake == name || given[snake] == nil {
				args[snake] = value
			}
		}
	}
	for name := range strings.FieldsSeq(needs) {
		if text, _ := args[name].(string); text == "" {
			return nil, jsonrpc.Errorf(jsonrpc.CodeParams, "%s is required, as a string", name)
		}
	}
	return args, nil
}

func snakeCase(name string) string {
	var snake strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
