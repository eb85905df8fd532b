package agent

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/edit/git"
	"lx/internal/edit/push"
	"lx/shell"
	"lx/vfs"
	"lx/vfs/draft"
)

// stopWithin is how long a script has to stop, once asked, before its process is ended.
const stopWithin = 2 * time.Second

const heavyRun, shrinkAfter = 100 * time.Millisecond, 3 * time.Second

// idleConnectionTime is short because a walk leaves dozens of connections to the source, and hundreds of tenants walk.
const idleConnectionTime = 10 * time.Second

// worker is the process that runs sessions.
type worker struct {
	given   setup
	reports sender[report]
	asker   asker
	// shrink, which only a tenant has, gives back the memory that a heavy run has left.
	shrink *time.Timer
}

type job struct {
	ctx     context.Context
	script  string
	restore []byte
}

// inbox is the way to a session's goroutine.
type inbox struct {
	jobs chan job
	// cancel stops the latest job.
	cancel context.CancelFunc
}

func (i *inbox) close() {
	i.cancel()
	close(i.jobs)
}

// Work is the whole life of a worker: it runs what a Server sends
// on in, and returns when that closes, as it does however the server ends.
func Work(in io.Reader, out io.Writer) error {
	// Ctrl-C reaches the server's children too, but it is the server that ends them.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	orders := json.NewDecoder(in)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	w := &worker{reports: sender[report]{to: out}}
	w.asker = asker{reports: &w.reports, gone: ctx.Done(), waiting: map[int]chan answer{}}
	if err := orders.Decode(&w.given); err != nil {
		return err
	}
	if w.given.SharedDemo {
		w.given.Source.DemoTransport = demoTransport{&w.asker}
	}
	if w.given.Source.Tenant != nil {
		w.beTenant()
	}
	if w.given.Replica {
		w.given.Source.State = w.asker.sharedState()
	}
	// Other processes can read only the environment that this one started with.
	if err := os.Setenv(source.TokenVariable, w.given.Token); err != nil {
		return err
	}
	confine(session.HeapLimit(w.given.Limits))
	sessions, ctx := errgroup.WithContext(ctx)
	sessions.Go(func() error {
		<-ctx.Done()
		time.AfterFunc(stopWithin, func() { os.Exit(1) })
		return nil
	})
	go func() {
		w.listen(ctx, orders, sessions)
		stop()
	}()
	return sessions.Wait()
}

// beTenant makes this one of many users' workers on a machine.
func (w *worker) beTenant() {
	// A service manager sends this to every process, and the server lets scripts finish first.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	runtime.MemProfileRate = 0 // Its table would take a megabyte.
	giveWay()
	w.shrink = time.AfterFunc(shrinkAfter, debug.FreeOSMemory)
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConnsPerHost = vfs.MaxFetches
	network.IdleConnTimeout = idleConnectionTime
	w.given.Source.Tenant.Tokens, w.given.Source.Transport = &w.asker, pacedTransport{&w.asker, network}
}

func (w *worker) listen(ctx context.Context, orders *json.Decoder, sessions *errgroup.Group) {
	inboxes := map[int]*inbox{}
	for {
		var next order
		if orders.Decode(&next) != nil {
			return
		}
		switch to := inboxes[next.Session]; {
		case next.Answer != nil:
			w.asker.deliver(*next.Answer)
		case next.Open:
			jobs := make(chan job, 1)
			inboxes[next.Session] = &inbox{jobs, func() {}}
			sessions.Go(func() error { return w.serve(ctx, next.Session, next.Reviewer, jobs) })
		case next.Script != nil:
			to.cancel()
			jobCtx, cancel := context.WithCancel(draft.WithAuthor(ctx, next.Author))
			to.cancel = cancel
			to.jobs <- job{jobCtx, *next.Script, next.Restore}
		case next.Cancel:
			to.cancel()
		case next.Close:
			to.close()
			delete(inboxes, next.Session)
		}
	}
}

// serve is the life of one session.
func (w *worker) serve(ctx context.Context, id int, reviewer bool, jobs <-chan job) error {
	options := session.Options{Source: w.given.Source, Limits: w.given.Limits}
	if options.Source.Tenant != nil {
		options.OnPush = func(o push.Outcome) {
			w.reports.send(report{Session: id, Pushed: &Pushed{Action: string(o.Action), Path: git.MountPoint + o.Path, From: movedFrom(o)}})
		}
	}
	options.Reviewer = reviewer
	s, err := session.Open(ctx, options)
	if err != nil {
		return err
	}
	capture := session.Capture{Session: s, Lasting: true, Die: func(result session.Result) {
		w.reports.send(report{Session: id, Result: &result, Fatal: true})
		os.Exit(result.Status)
	}}
	if !reviewer {
		capture.Budget = w.given.Budget
	}
	run := func(next job) (session.Result, *leftover) {
		return capture.Run(next.ctx, shell.Script{Text: next.script}), nil
	}
	if w.given.Replica && !reviewer {
		capture.MaxKept = maxSharedOutputs
		run = (&mirror{Capture: capture}).run
	}
	for {
		select {
		case next, open := <-jobs:
			if !open {
				_ = s.Close() // Its drafts are stored, and the other sessions go on.
				return nil
			}
			stop := every(heartbeat, func() { w.reports.send(report{Session: id}) })
			start := time.Now()
			result, left := run(next)
			stop()
			w.reports.send(report{Session: id, Result: &result, Left: left})
			if w.shrink != nil && time.Since(start) > heavyRun {
				w.shrink.Reset(shrinkAfter)
			}
		case <-ctx.Done():
			return s.Close()
		}
	}
}

func movedFrom(o push.Outcome) string {
	if o.Action != push.Move {
		return ""
	}
	return git.MountPoint + o.OldPath
}
