package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"lx/internal/base/jsonrpc"
)

const (
	// finishWithin is how long calls may go on after the input has ended.
	finishWithin = 5 * time.Second
	// maxLine is far above any script that could run, so that one too long is told so under its own id.
	maxLine = 64 << 20
)

// stdio is the one client on standard input and output. mcp-go's own transport
// would run its calls out of order, and cancel them all at the end of the input.
type stdio struct {
	notifications chan mcp.JSONRPCNotification
	replies       chan []byte
	info          atomic.Pointer[mcp.Implementation]
}

// These make it a server.SessionWithClientInfo.

func (*stdio) Initialize()                                           {}
func (*stdio) Initialized() bool                                     { return true }
func (*stdio) SessionID() string                                     { return "stdio" }
func (c *stdio) NotificationChannel() chan<- mcp.JSONRPCNotification { return c.notifications }
func (c *stdio) GetClientInfo() mcp.Implementation                   { return *c.info.Load() }
func (c *stdio) SetClientInfo(info mcp.Implementation)               { c.info.Store(&info) }
func (*stdio) GetClientCapabilities() mcp.ClientCapabilities         { return mcp.ClientCapabilities{} }
func (*stdio) SetClientCapabilities(mcp.ClientCapabilities)          {}

// ServeStdio serves one client until its input or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	client := &stdio{notifications: make(chan mcp.JSONRPCNotification, maxPending), replies: make(chan []byte)}
	client.SetClientInfo(mcp.Implementation{})
	ctx, stop := context.WithCancelCause(s.mcp.WithContext(ctx, client))
	defer stop(nil)
	written := make(chan error, 1)
	go func() { written <- client.write(out, stop) }()

	var answering sync.WaitGroup
	room := make(chan struct{}, maxPending)
	err := readLines(ctx, in, max(maxLine, s.maxMessage()), func(line []byte, tooLong *jsonrpc.Error) {
		room <- struct{}{}
		wait := refuse(nil, tooLong)
		if tooLong == nil {
			wait = receive(ctx, line, s.handle)
		}
		answering.Go(func() {
			client.replies <- wait()
			<-room
		})
	})
	defer time.AfterFunc(finishWithin, func() {
		stop(fmt.Errorf("the client closed the server's input %v ago; keep it open until the reply has come", finishWithin))
	}).Stop()
	answering.Wait()
	close(client.replies)
	return errors.Join(err, <-written)
}

// readLines calls each with every line in turn. It does not wait for a read once ctx has ended.
func readLines(ctx context.Context, in io.Reader, limit int, each func(line []byte, tooLong *jsonrpc.Error)) error {
	type read struct {
		line []byte
		err  error
	}
	reads := make(chan read)
	go func() {
		defer close(reads)
		for line, err := range jsonrpc.Lines(in, limit) {
			select {
			case reads <- read{line, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case next, open := <-reads:
			tooLong, goesOn := errors.AsType[*jsonrpc.Error](next.err)
			if !open || next.err != nil && !goesOn {
				return next.err
			}
			each(next.line, tooLong)
		}
	}
}

func (s *Server) handle(ctx context.Context, request jsonrpc.Request, message []byte) []byte {
	if request.Method == "" {
		return nil // The server asks nothing, so a reply to it means nothing.
	} else if reply := s.mcp.HandleMessage(ctx, message); reply != nil {
		return jsonrpc.Marshal(reply)
	}
	return nil
}

// write sends lines until the replies end. A failure stops the calls.
func (c *stdio) write(out io.Writer, stop context.CancelCauseFunc) (err error) {
	send := func(line []byte) {
		if line == nil || err != nil {
			return
		} else if _, err = out.Write(append(line, '\n')); err != nil {
			stop(err)
		}
	}
	for {
		select {
		case notification := <-c.notifications:
			send(jsonrpc.Marshal(notification))
		case reply, open := <-c.replies:
			// A call's progress must not come after its reply.
			for range len(c.notifications) {
				send(jsonrpc.Marshal(<-c.notifications))
			}
			if send(reply); !open {
				return err
			}
		}
	}
}
