package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
)

// process is the server's end of a worker, which lasts as long as it has a session.
type process struct {
	cmd    *exec.Cmd
	input  io.Closer
	orders sender[order]
	// ended closes when the worker has.
	ended chan struct{}
	// lastWords is the start of its standard error, to be read once it has ended.
	lastWords firstBytes
	maxMemory int64

	mu       sync.Mutex
	children map[int]*child
	opened   int
	// closing says that its last session has gone, and fatal that one has passed a limit which ends them all.
	closing, fatal bool
}

// startProcess runs command, which must call Work.
func startProcess(command []string, given setup, desks map[string]Desk) (*process, error) {
	p := &process{cmd: exec.Command(command[0], command[1:]...), ended: make(chan struct{}), maxMemory: given.Limits.MaxMemory, children: map[int]*child{}}
	p.cmd.Stderr = &p.lastWords
	p.cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{source.TokenVariable, TokenVariable, SecretVariable, StateVariable, "PGPASSWORD"}, name)
	})
	if given.Source.Tenant != nil {
		// A machine runs hundreds of these, so each keeps a small heap, and leaves cores to the others.
		p.cmd.Env = append(p.cmd.Env, "GOGC=65", fmt.Sprint("GOMAXPROCS=", min(max(runtime.GOMAXPROCS(0)/2, 1), 4)))
	}
	input, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start a session: %w", err)
	}
	p.input, p.orders.to = input, input
	go p.listen(output, desks)
	if err := json.NewEncoder(input).Encode(given); err != nil {
		p.kill()
		return nil, fmt.Errorf("cannot start a session: %w", err)
	}
	return p, nil
}

func (p *process) listen(output io.Reader, desks map[string]Desk) {
	life, end := context.WithCancel(context.Background())
	defer end()
	for reports := json.NewDecoder(output); ; {
		var next report
		if reports.Decode(&next) != nil {
			break
		} else if next.Question != nil {
			go p.answer(life, desks[next.Question.Topic], *next.Question)
			continue
		}
		p.mu.Lock()
		to := p.children[next.Session]
		p.fatal = p.fatal || next.Fatal
		p.mu.Unlock()
		if to != nil {
			to.take(next)
		}
	}
	p.input.Close()
	_ = p.cmd.Wait() // ProcessState says how it ended.
	close(p.ended)
}

func (p *process) answer(ctx context.Context, desk Desk, asked question) {
	body, err := desk(ctx, asked.Body)
	reply := answer{Number: asked.Number, Body: body}
	if err != nil {
		reply.Error = err.Error()
	}
	p.orders.send(order{Answer: &reply})
}

// open starts a session. It returns nil if the process takes no more.
func (p *process) open(reviewer bool) *child {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closing || p.fatal || !p.alive() {
		return nil
	}
	p.opened++
	c := &child{process: p, id: p.opened, opening: make(chan struct{}), results: make(chan report, 1), beats: make(chan struct{}, 1)}
	p.children[c.id] = c
	go func() {
		p.orders.send(order{Session: c.id, Open: true, Reviewer: reviewer}) // It waits if the worker is stuck.
		close(c.opening)
	}()
	return c
}

// leave ends a session. The last one waits for the worker to put its drafts and cache in order, and end.
func (p *process) leave(c *child) {
	p.mu.Lock()
	delete(p.children, c.id)
	p.closing = len(p.children) == 0
	last := p.closing
	p.mu.Unlock()
	if !last {
		go c.send(order{Close: true})
		return
	}
	p.input.Close()
	defer time.AfterFunc(2*stopWithin, p.kill).Stop()
	<-p.ended
}

func (p *process) alive() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// kill ends the process at once, and waits for that.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.ended
}

// postMortem says why a process has ended under a script.
func (p *process) postMortem() session.Result {
	words := string(p.lastWords)
	if strings.Contains(words, "out of memory") || strings.Contains(words, "cannot allocate memory") {
		return failure(session.StatusOverLimit, "stopped: %v", session.MemoryLimit(p.maxMemory))
	} else if p.fatal {
		return failure(statusKilled, "stopped: another of your sessions passed a limit")
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(words, "lx: "), "\n")
	return failure(statusKilled, "stopped: the session's process ended: %s", cmp.Or(first, p.cmd.ProcessState.String()))
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (f *firstBytes) Write(data []byte) (int, error) {
	const size = 1024
	*f = append(*f, data[:min(len(data), size-len(*f))]...)
	return len(data), nil
}

// launcher opens sessions: each in a process of its own, or a tenant's all in one.
type launcher struct {
	command []string
	given   setup
	desks   map[string]Desk

	mu     sync.Mutex
	shared *process
}

func (l *launcher) open(reviewer bool) (*child, error) {
	if l.given.Source.Tenant != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
	}
	if l.shared != nil {
		if c := l.shared.open(reviewer); c != nil {
			return c, nil
		}
	}
	p, err := startProcess(l.command, l.given, l.desks)
	if err != nil {
		return nil, err
	}
	if l.given.Source.Tenant != nil {
		l.shared = p
	}
	if c := p.open(reviewer); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("cannot start a session: %s", strings.TrimSpace(string(p.lastWords)))
}
