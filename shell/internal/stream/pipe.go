package stream

import (
	"context"
	"io"
	"sync"
	"syscall"
	"time"
)

const (
	// pipeCapacity is what a Linux pipe holds.
	pipeCapacity = 64 << 10
	// headStart is how long a forgiving pipe takes writes after its reader has gone.
	headStart = 100 * time.Millisecond
)

type pipe struct {
	mu      sync.Mutex
	changed sync.Cond
	data    []byte
	offset  int // of the first unread byte
	written int

	forgiving    bool
	writerClosed bool
	readerClosed time.Time
	unwanted     func() // see WhileWanted
	timer        *time.Timer
}

// NewPipe returns the two ends of a pipe in memory.
//
// Under bash, a quick writer whose output fits the pipe is done before its
// reader has even started, so scripts never see it die of SIGPIPE. Our readers
// start at once. A forgiving pipe gives the writer that head start back.
func NewPipe(forgiving bool) (reader, writer *File) {
	p := &pipe{forgiving: forgiving}
	p.changed.L = &p.mu
	return &File{Name: "pipe", Kind: Piped, read: p.read, close: p.closeReader},
		&File{Name: "pipe", Kind: Piped, write: p.write, close: p.closeWriter, pipe: p}
}

// WhileWanted returns a context that ends, with the cause EPIPE, soon after
// the reader of a pipe has taken some output and gone. It lets a slow search
// stop without having to find one more line. Call release when done.
func (f *File) WhileWanted(ctx context.Context) (_ context.Context, release func()) {
	if f == nil || f.pipe == nil || f.pipe.forgiving {
		return ctx, func() {}
	}
	p := f.pipe
	ctx, cancel := context.WithCancelCause(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unwanted = func() { cancel(syscall.EPIPE) }
	return ctx, func() { cancel(nil) }
}

// wait sleeps until the pipe changes or ctx ends.
func (p *pipe) wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	})
	p.changed.Wait()
	stop()
	return nil
}

func (p *pipe) read(ctx context.Context, into []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.data) == 0 {
		if p.writerClosed {
			return 0, io.EOF
		}
		if err := p.wait(ctx); err != nil {
			return 0, err
		}
	}
	n := copy(into, p.data[p.offset:])
	p.offset += n
	if p.offset == len(p.data) {
		p.data, p.offset = p.data[:0], 0
		p.changed.Broadcast()
	}
	return n, nil
}

func (p *pipe) write(ctx context.Context, from []byte) (n int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.written += len(from)
	for n < len(from) && err == nil {
		switch room := pipeCapacity - len(p.data); {
		case !p.readerClosed.IsZero():
			if p.forgiving && p.written <= pipeCapacity && time.Since(p.readerClosed) < headStart {
				return len(from), nil
			}
			err = syscall.EPIPE
		case room < len(from)-n && len(p.data) > 0: // a write that fits is never interleaved
			err = p.wait(ctx)
		default:
			end := min(n+room, len(from))
			p.data, n = append(p.data, from[n:end]...), end
			p.changed.Broadcast()
		}
	}
	return n, err
}

func (p *pipe) closeReader() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.readerClosed = time.Now()
	if p.unwanted != nil && p.written > 0 && !p.writerClosed {
		p.timer = time.AfterFunc(headStart, p.unwanted)
	}
	p.changed.Broadcast()
	return nil
}

func (p *pipe) closeWriter() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writerClosed = true
	if p.timer != nil {
		p.timer.Stop()
	}
	p.changed.Broadcast()
	return nil
}
