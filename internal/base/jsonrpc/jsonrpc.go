// Package jsonrpc reads JSON-RPC 2.0 requests, and words the replies to bad ones, for each of our servers.
package jsonrpc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
)

// The protocol's own error codes.
const (
	CodeParse    = -32700
	CodeRequest  = -32600
	CodeMethod   = -32601
	CodeParams   = -32602
	CodeInternal = -32603
)

// Error is the error of a reply.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// Errorf makes an Error.
func Errorf(code int, format string, args ...any) *Error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Request is a message from a client. A notification has no ID, and a client's own reply has no Method.
type Request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// WantsReply is false for a notification, and for a client's own reply.
func (r Request) WantsReply() bool { return r.ID != nil && r.Method != "" }

// Parse reads one message. With an error, the request has the id to answer under, if any.
func Parse(data []byte) (Request, *Error) {
	var message struct {
		Request
		Result, Error json.RawMessage
	}
	err := json.Unmarshal(data, &message)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		return Request{}, Errorf(CodeParse, "the message is not JSON")
	}
	switch id := message.ID; {
	case err == nil && message.Method == "" && (message.Result != nil || message.Error != nil):
	case id != nil && bytes.IndexByte([]byte(`"-0123456789`), id[0]) < 0:
		return Request{}, Errorf(CodeRequest, "an id is a string or a number")
	case err != nil || message.Method == "":
		return message.Request, Errorf(CodeRequest, "a request is one object with a method")
	}
	return message.Request, nil
}

// Reply answers a request. It has a Result or an Error.
type Reply struct {
	ID     json.RawMessage `json:"id"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *Error          `json:"error,omitempty"`
}

// Encode gives the reply as one line, without its end.
func (r Reply) Encode() []byte {
	return Marshal(struct {
		Version string `json:"jsonrpc"`
		Reply
	}{"2.0", r})
}

// Marshal is json.Marshal for a type that cannot fail it, and leaves <, > and & as they are.
func Marshal[T any](value T) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

// Lines yields each line that is not blank. One of over limit bytes is passed
// over with an [*Error], to be answered; any other error ends the input.
func Lines(in io.Reader, limit int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for reader := bufio.NewReader(in); ; {
			line, err := readLine(reader, limit)
			if errors.Is(err, io.EOF) {
				return
			}
			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
			_, tooLong := errors.AsType[*Error](err)
			if (len(line) > 0 || err != nil) && !yield(line, err) || err != nil && !tooLong {
				return
			}
		}
	}
}

func readLine(reader *bufio.Reader, limit int) (line []byte, _ error) {
	for size := 0; ; {
		part, more, err := reader.ReadLine()
		if size += len(part); size <= limit {
			line = append(line, part...)
		}
		switch {
		case more:
		case err != nil && size == 0:
			return nil, err
		case size > limit:
			return nil, Errorf(CodeRequest, "a message is longer than the limit of %d MiB", limit>>20)
		default:
			return line, nil
		}
	}
}
