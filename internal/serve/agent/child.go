package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/vfs/draft"
)

const (
	// silenceLimit is how long a running child may miss heartbeats before it is killed.
	silenceLimit = 20 * time.Second

	statusKilled = 137
)

// child is the server's end of a session's process.
type child struct {
	cmd    *exec.Cmd
	input  io.Closer
	orders sender[order]
	// reports closes when the process has ended, and so does ended.
	reports chan report
	ended   chan struct{}
	// lastWords is the start of its standard error, to be read once it has ended.
	lastWords firstBytes
	maxMemory int64
}

// startChild runs command, which must call Work. demo answers its requests for the shared demo.
func startChild(command []string, given setup, demo http.RoundTripper) (*child, error) {
	c := &child{cmd: exec.Command(command[0], command[1:]...), reports: make(chan report, 1), ended: make(chan struct{}), maxMemory: given.Limits.MaxMemory}
	c.cmd.Stderr = &c.lastWords
	c.cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, source.TokenVariable+"=") || strings.HasPrefix(pair, TokenVariable+"=")
	})
	input, err := c.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := c.cmd.StdoutPipe()
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start a session: %w", err)
	}
	c.input, c.orders.to = input, input
	go c.listen(output, demo)
	if err := json.NewEncoder(input).Encode(given); err != nil {
		c.kill()
		return nil, fmt.Errorf("cannot start a session: %w", err)
	}
	return c, nil
}

func (c *child) listen(output io.Reader, demo http.RoundTripper) {
	for reports := json.NewDecoder(output); ; {
		var next report
		if reports.Decode(&next) != nil {
			break
		} else if next.Request != nil {
			c.orders.send(order{Reply: relay(demo, next.Request)})
		} else {
			c.reports <- next
		}
	}
	c.input.Close()
	_ = c.cmd.Wait() // ProcessState says how it ended.
	close(c.ended)
	close(c.reports)
}

// relay answers an HTTP request. After a failure the answer is empty, which the child reports as a broken one.
func relay(server http.RoundTripper, text []byte) []byte {
	request, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(text)))
	if err != nil {
		return nil
	}
	response, err := server.RoundTrip(request)
	var reply bytes.Buffer
	if err != nil || response.Write(&reply) != nil {
		return nil
	}
	return reply.Bytes()
}

func (c *child) alive() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

// run runs a script. If the process did not survive it, the result says why.
func (c *child) run(ctx context.Context, script string) (result session.Result, survived bool) {
	sent := make(chan struct{})
	go func() {
		// A long script fills the pipe of a child that is stuck, which must not stop us from killing it.
		c.orders.send(order{Script: &script, Author: draft.AuthorOf(ctx)})
		close(sent)
	}()
	silence := time.NewTimer(silenceLimit)
	defer silence.Stop()
	var unheeded <-chan time.Time
	for cancelled := ctx.Done(); ; {
		select {
		case next, open := <-c.reports:
			if !open {
				return c.postMortem(), false
			} else if next.Fatal {
				c.kill()
			}
			if next.Result != nil {
				return *next.Result, !next.Fatal
			}
			silence.Reset(silenceLimit)
		case <-cancelled:
			cancelled, unheeded = nil, time.After(stopWithin)
			select {
			case <-sent:
				c.orders.send(order{Cancel: true})
			case <-time.After(stopWithin):
			}
		case <-unheeded:
			c.kill()
			return failure(session.StatusInterrupted, "stopped: the script was cancelled, and did not stop in %v", stopWithin), false
		case <-silence.C:
			c.kill()
			return failure(statusKilled, "stopped: the session gave no sign of life for %v", silenceLimit), false
		}
	}
}

func failure(status int, format string, args ...any) session.Result {
	result := session.Result{Status: status}
	result.Remark(format, args...)
	return result
}

func (c *child) postMortem() session.Result {
	words := string(c.lastWords)
	if strings.Contains(words, "out of memory") || strings.Contains(words, "cannot allocate memory") {
		return failure(session.StatusOverLimit, "stopped: %v", session.MemoryLimit(c.maxMemory))
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(words, "lx: "), "\n")
	return failure(statusKilled, "stopped: the session's process ended: %s", cmp.Or(first, c.cmd.ProcessState.String()))
}

// kill ends the process at once, and waits for that.
func (c *child) kill() {
	_ = c.cmd.Process.Kill() // It may have ended already.
	c.wait()
}

// close lets the process put its drafts and cache in order, and waits for its end.
func (c *child) close() {
	c.input.Close()
	defer time.AfterFunc(2*stopWithin, func() { _ = c.cmd.Process.Kill() }).Stop()
	c.wait()
}

func (c *child) wait() {
	for range c.reports { // What a child says as it goes is of no use.
	}
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (f *firstBytes) Write(data []byte) (int, error) {
	const size = 1024
	*f = append(*f, data[:min(len(data), size-len(*f))]...)
	return len(data), nil
}
