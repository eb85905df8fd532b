package lexiang

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
)

// largeResultBytes is the size from which a result is not copied.
const largeResultBytes = 256 << 10

// standIn is what mcp-go reads in place of a large result.
const standIn = `{"lx":"the result is set aside"}`

// largeResult keeps the result of one request where it was read. mcp-go still
// gets the message around it, but would hold the result itself three times more.
type largeResult struct{ value []byte }

type largeResultKey struct{}

func withLargeResult(ctx context.Context, large *largeResult) context.Context {
	return context.WithValue(ctx, largeResultKey{}, large)
}

// setResultAside returns a reply's body with standIn for its result, if that is large.
func setResultAside(ctx context.Context, body []byte) []byte {
	large, wanted := ctx.Value(largeResultKey{}).(*largeResult)
	if !wanted || len(body) < largeResultBytes {
		return body
	}
	message := body
	for line := range bytes.Lines(body) {
		if data, isEvent := bytes.CutPrefix(line, []byte("data:")); isEvent && len(data) >= largeResultBytes {
			message = data
		}
	}
	var reply struct {
		Result sharedJSON `json:"result"`
	}
	if json.Unmarshal(message, &reply) != nil || len(reply.Result) < largeResultBytes {
		return body
	}
	large.value = reply.Result
	before, after, _ := bytes.Cut(body, reply.Result)
	return slices.Concat(before, []byte(standIn), after)
}

// restore returns the true result for the one that mcp-go has read, and lets go of it.
func (l *largeResult) restore(result []byte) []byte {
	if l.value != nil && string(result) == standIn {
		result = l.value
	}
	l.value = nil
	return result
}

// sharedJSON is json.RawMessage with no copy. It is only for json.Unmarshal, of bytes that never change.
type sharedJSON []byte

func (s *sharedJSON) UnmarshalJSON(value []byte) error {
	*s = value
	return nil
}

// sharedText is the same for the content of a JSON string.
type sharedText []byte

func (s *sharedText) UnmarshalText(text []byte) error {
	*s = text
	return nil
}
