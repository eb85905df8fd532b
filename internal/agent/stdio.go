package agent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// The most that mcp-go allows. With its defaults, five slow scripts would hold up every session.
	stdioWorkers = 100
	stdioQueue   = 10_000

	// admitWithin is how long the input waits for a call that may be refused before it reaches the tool.
	admitWithin = 100 * time.Millisecond
	// finishWithin is how long calls may go on after the input has ended.
	finishWithin = 5 * time.Second
)

// ServeStdio serves one client until its input or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(stdioWorkers)(stdio)
	server.WithQueueSize(stdioQueue)(stdio)
	paced := &pacedInput{lines: bufio.NewReader(in), admissions: make(chan struct{}, 1)}
	if err := stdio.Listen(context.WithValue(ctx, pacedInputKey{}, paced), paced, out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// pacedInput makes a client that does not wait for answers, such as a pipe, get
// the ones it would expect. mcp-go hands calls to workers that race, and cancels
// them all at the end of the input.
type pacedInput struct {
	lines *bufio.Reader
	// rest is what is left of the current line, and isCall says that the line is a tool call.
	rest       []byte
	isCall     bool
	admissions chan struct{}
	ended      atomic.Bool
}

type pacedInputKey struct{}

// Read holds each line back until the call before it has its place in its session's queue.
func (p *pacedInput) Read(into []byte) (n int, err error) {
	if len(p.rest) == 0 {
		if p.isCall {
			select {
			case <-p.admissions:
			case <-time.After(admitWithin):
			}
		}
		if p.rest, err = p.lines.ReadBytes('\n'); len(p.rest) == 0 {
			p.ended.Store(true)
			return 0, err
		} else if err != nil {
			p.rest = append(p.rest, '\n')
		}
		p.isCall = bytes.Contains(p.rest, []byte(mcp.MethodToolsCall))
		select {
		case <-p.admissions: // One that came too late.
		default:
		}
	}
	n = copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

// admitted tells the transport that a call is in its queue, and returns the context for its script.
func admitted(ctx context.Context) (context.Context, context.CancelFunc) {
	paced, isStdio := ctx.Value(pacedInputKey{}).(*pacedInput)
	if !isStdio {
		return context.WithCancel(ctx)
	}
	scriptCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		if paced.ended.Load() {
			time.AfterFunc(finishWithin, cancel)
		} else {
			cancel()
		}
	})
	select {
	case paced.admissions <- struct{}{}:
	default:
	}
	return scriptCtx, cancel
}
