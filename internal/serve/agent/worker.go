package agent

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
	"lx/vfs/draft"
)

// stopWithin is how long a script has to stop, once asked, before its process is ended.
const stopWithin = 2 * time.Second

// worker is the child process of one session.
type worker struct {
	reports sender[report]
	jobs    chan job
	// asking lets one request at a time wait on replies.
	asking  sync.Mutex
	replies chan []byte
}

type job struct {
	ctx    context.Context
	script string
}

// Work is the whole life of a session's process: it runs what a Server sends
// on in, and returns when that closes, as it does however the server ends.
func Work(in io.Reader, out io.Writer) error {
	// Ctrl-C reaches the server's children too, but it is the server that ends them.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	orders := json.NewDecoder(in)
	var given setup
	if err := orders.Decode(&given); err != nil {
		return err
	}
	w := &worker{reports: sender[report]{to: out}, jobs: make(chan job, 1), replies: make(chan []byte, 1)}
	if given.SharedDemo {
		given.Source.DemoTransport = w
	}
	// Other processes can read only the environment that this one started with.
	if err := os.Setenv(source.TokenVariable, given.Token); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	s, err := session.Open(ctx, session.Options{Source: given.Source, Limits: given.Limits})
	if err != nil {
		return err
	}
	confine(s.HeapLimit())
	go func() {
		w.listen(ctx, orders)
		stop()
		time.AfterFunc(stopWithin, func() { os.Exit(1) })
	}()
	capture := session.Capture{Session: s, Budget: given.Budget, Lasting: true, Die: w.die}
	for next := range w.jobs {
		w.run(capture, next)
	}
	return s.Close()
}

func (w *worker) listen(ctx context.Context, orders *json.Decoder) {
	defer close(w.jobs)
	defer close(w.replies)
	cancel := func() {}
	for {
		var next order
		switch err := orders.Decode(&next); {
		case err != nil:
			cancel()
			return
		case next.Script != nil:
			cancel()
			jobCtx, cancelJob := context.WithCancel(draft.WithAuthor(ctx, next.Author))
			cancel = cancelJob
			w.jobs <- job{jobCtx, *next.Script}
		case next.Cancel:
			cancel()
		default:
			w.replies <- next.Reply
		}
	}
}

func (w *worker) run(capture session.Capture, next job) {
	stop := every(heartbeat, func() { w.reports.send(report{}) })
	result := capture.Run(next.ctx, shell.Script{Text: next.script})
	stop()
	w.reports.send(report{Result: &result})
}

func (w *worker) die(result session.Result) {
	w.reports.send(report{Result: &result, Fatal: true})
	os.Exit(result.Status)
}

// RoundTrip has the server answer a request for the shared demo.
func (w *worker) RoundTrip(request *http.Request) (*http.Response, error) {
	var text bytes.Buffer
	if err := request.WriteProxy(&text); err != nil {
		return nil, err
	}
	w.asking.Lock()
	defer w.asking.Unlock()
	w.reports.send(report{Request: text.Bytes()})
	return http.ReadResponse(bufio.NewReader(bytes.NewReader(<-w.replies)), request)
}
