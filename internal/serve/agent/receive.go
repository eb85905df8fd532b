package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"lx/internal/base/jsonrpc"
)

// This file stands between either transport and mcp-go, which takes no batch,
// drops or answers requests with impossible ids, and replies to cancelled calls.

// maxPending is the most requests in a batch, and the most lines of standard input that await their replies.
const maxPending = 1024

// errWithdrawn marks a call that its client has cancelled, which gets no reply.
var errWithdrawn = errors.New("the client cancelled the call")

// handler has mcp-go answer a sound message. The reply may be nil.
type handler func(ctx context.Context, request jsonrpc.Request, message []byte) (reply []byte)

// pending waits for a reply, which is nil if none is due.
type pending func() []byte

func refuse(id json.RawMessage, failure *jsonrpc.Error) pending {
	return jsonrpc.Reply{ID: id, Error: failure}.Encode
}

// delivery is how the tool speaks to the transport about its call.
type delivery struct {
	// queued says that the call has its place in its session's queue.
	queued   func()
	withdraw context.CancelCauseFunc
}

type deliveryKey struct{}

func deliveryOf(ctx context.Context) delivery { return ctx.Value(deliveryKey{}).(delivery) }

func isBatch(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) }

// receive starts on a message or a batch. It returns once each call is in its
// session's queue, so those of a client that does not wait for answers run in order.
func receive(ctx context.Context, data []byte, handle handler) pending {
	var batch []json.RawMessage
	if !isBatch(data) || json.Unmarshal(data, &batch) != nil {
		return receiveOne(ctx, data, false, handle)
	} else if len(batch) == 0 || len(batch) > maxPending {
		return refuse(nil, jsonrpc.Errorf(jsonrpc.CodeRequest, "a batch holds from 1 to %d messages", maxPending))
	}
	waits := make([]pending, len(batch))
	for i, message := range batch {
		waits[i] = receiveOne(ctx, message, true, handle)
	}
	return func() []byte {
		var replies []json.RawMessage
		for _, wait := range waits {
			if reply := wait(); reply != nil {
				replies = append(replies, reply)
			}
		}
		if replies == nil {
			return nil
		}
		return jsonrpc.Marshal(replies)
	}
}

func receiveOne(ctx context.Context, message []byte, batched bool, handle handler) pending {
	request, failure := jsonrpc.Parse(message)
	if failure == nil && request.WantsReply() {
		failure = screen(request, batched)
	}
	if failure != nil {
		return refuse(request.ID, failure)
	}
	queued, replies := make(chan struct{}), make(chan []byte, 1)
	ctx, withdraw := context.WithCancelCause(ctx)
	call := delivery{sync.OnceFunc(func() { close(queued) }), withdraw}
	go func() {
		defer call.queued()
		defer withdraw(nil)
		defer close(replies)
		defer func() {
			if cause := recover(); cause != nil {
				replies <- refuse(request.ID, jsonrpc.Errorf(jsonrpc.CodeInternal, "internal error: %v", cause))()
			}
		}()
		if reply := handle(context.WithValue(ctx, deliveryKey{}, call), request, message); !errors.Is(context.Cause(ctx), errWithdrawn) {
			replies <- reply
		}
	}()
	<-queued
	return func() []byte { return <-replies }
}

// screen finds the faults in a request that mcp-go would let by, or give the wrong code.
func screen(request jsonrpc.Request, batched bool) *jsonrpc.Error {
	var params struct {
		Name, Cursor string
		Arguments    struct{}
	}
	switch {
	case batched && request.Method == string(mcp.MethodInitialize):
		return jsonrpc.Errorf(jsonrpc.CodeRequest, "initialize cannot be part of a batch")
	case request.Params != nil && json.Unmarshal(request.Params, &params) != nil:
		return jsonrpc.Errorf(jsonrpc.CodeParams, "params is an object, in which name and cursor are strings and arguments is an object")
	case params.Cursor != "" && (request.Method == string(mcp.MethodToolsList) || request.Method == string(mcp.MethodPromptsList)):
		return jsonrpc.Errorf(jsonrpc.CodeParams, "this server gave no such cursor: each of its lists is one page")
	}
	return nil
}
