package editor

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"lx/internal/catalog"
)

// params are a request's parameters, under the names that tools use.
type params map[string]any

// parseParams also takes names in camel case, which the VS Code extension sometimes sends.
func parseParams(raw json.RawMessage, needs string) (params, error) {
	p := params{}
	if raw != nil && string(raw) != "null" {
		given, err := catalog.ParseArgs(raw)
		if err != nil {
			return nil, &rpcError{codeParams, "params: " + err.Error()}
		}
		for name, value := range given {
			if snake := snakeCase(name); snake == name || given[snake] == nil {
				p[snake] = value
			}
		}
	}
	for name := range strings.FieldsSeq(needs) {
		if p.text(name) == "" {
			return nil, &rpcError{codeParams, name + " is required, as a string"}
		}
	}
	return p, nil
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

func (p params) text(name string) string {
	text, _ := p[name].(string)
	return text
}

func (p params) integer(name string, absent int) (int, error) {
	if p[name] == nil {
		return absent, nil
	}
	number, _ := p[name].(json.Number)
	value, err := strconv.Atoi(number.String())
	if err != nil || value < 0 {
		return 0, &rpcError{codeParams, name + " is a whole number from 0"}
	}
	return value, nil
}
