package find

import (
	"context"
	"io"
	"strings"
	"sync"

	"lx/commands/command"
	"lx/vfs"
)

// maxJobs bounds -P. More would only wait for the same fetches.
const maxJobs = vfs.MaxFetches

// The exit statuses of xargs.
const (
	statusFailed   = 123
	statusAborted  = 124
	statusSignaled = 125
)

// jobs runs the commands of xargs, up to limit at once, and judges how they end.
type jobs struct {
	ctx    context.Context
	cancel context.CancelFunc
	c      *command.Call
	// stdout is nil, which is the caller's own, unless commands share it.
	stdout, stderr io.Writer
	closeStdin     bool
	limit, running int
	ended          chan outcome
	// halted says that no more may start.
	halted bool
}

type outcome struct {
	args   []string
	status int
	err    error
}

func newJobs(ctx context.Context, c *command.Call, limit int, closeStdin bool) *jobs {
	if limit == 0 || limit > maxJobs {
		limit = maxJobs
	}
	j := &jobs{c: c, limit: limit, closeStdin: closeStdin, ended: make(chan outcome, limit)}
	if j.ctx, j.cancel = context.WithCancel(ctx); limit > 1 {
		lock := new(sync.Mutex)
		j.stdout, j.stderr = lockedWriter{lock, c.Stdout}, lockedWriter{lock, c.Stderr}
		c.Stderr = j.stderr
	}
	return j
}

// start runs a command, and waits until there is room for another. After a command that stops xargs, it fails.
func (j *jobs) start(args []string) error {
	child := command.Child{Args: args, Stdout: j.stdout, Stderr: j.stderr}
	if j.closeStdin {
		child.Stdin = strings.NewReader("")
	}
	run := func(ctx context.Context) {
		status, err := j.c.Shell.Exec(ctx, child)
		j.ended <- outcome{args, status, err}
	}
	if j.limit == 1 {
		run(j.ctx)
	} else {
		go run(vfs.StartJob(j.ctx))
	}
	for j.running++; j.running == j.limit || len(j.ended) > 0; {
		j.reap()
	}
	return j.verdict()
}

func (j *jobs) reap() {
	end := <-j.ended
	j.running--
	switch j.c.Checkpoint(); {
	case j.halted || end.status == 0:
	case end.err != nil:
		j.c.Warnf("%s: %s", end.args[0], vfs.Reason(end.err))
		j.c.Status, j.halted = end.status, true
	case end.status == 255:
		j.c.Warnf("%s: exited with status 255; aborting", end.args[0])
		j.c.Status, j.halted = statusAborted, true
	case lostReader(end.args, end.status):
		j.c.Status, j.halted = statusSignaled, true
	default:
		j.c.Status = statusFailed
	}
}

func (j *jobs) verdict() error {
	if j.halted {
		return command.Exit(j.c.Status)
	}
	return nil
}

// finish waits for the commands that are still running.
func (j *jobs) finish() error {
	for j.running > 0 {
		j.reap()
	}
	return j.verdict()
}

// abandon ends the commands that are still running, when xargs itself is cut short.
func (j *jobs) abandon() {
	for j.cancel(); j.running > 0; j.running-- {
		<-j.ended
	}
}

type lockedWriter struct {
	lock *sync.Mutex
	to   io.Writer
}

func (w lockedWriter) Write(p []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.to.Write(p)
}
