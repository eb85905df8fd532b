package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"lx/commands/command"
	"lx/vfs"
)

// plumbing joins the shell's streams to a program's descriptors, through pipes.
type plumbing struct {
	// ends are the program's.
	ends    map[int]*os.File
	feeders []func()
	drains  sync.WaitGroup
	mu      sync.Mutex
	// failure is the first read or write that went wrong.
	failure error
}

func (p *plumbing) give(end *os.File, numbers ...int) {
	// The sandbox's user opens /dev/stdout anew, and may not be ours. A pipe has no name by which another could.
	_ = end.Chmod(0o666)
	if p.ends == nil {
		p.ends = map[int]*os.File{}
	}
	for _, number := range numbers {
		p.ends[number] = end
	}
}

// drain copies what the program writes. If that fails it closes the pipe, which the program meets as SIGPIPE.
func (p *plumbing) drain(to io.Writer, numbers ...int) error {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	p.give(theirs, numbers...)
	p.drains.Go(func() {
		defer ours.Close()
		if _, err := io.Copy(to, ours); err != nil && !command.IsBrokenPipe(err) {
			p.fail("write error", err)
		}
	})
	return nil
}

// patience is how long to wait for a read that cannot be given up.
const patience = 200 * time.Millisecond

// feed copies input to the program. What that leaves unread goes back to a [command.Lender],
// so that a program in a 'while read' loop takes no line that it did not ask for.
func (p *plumbing) feed(ctx context.Context, number int, from io.Reader) error {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	p.give(theirs, number)
	ctx, stop := context.WithCancel(ctx)
	read := from.Read
	lender, lends := from.(command.Lender)
	if lends {
		read = func(into []byte) (int, error) { return lender.ReadWithin(ctx, into) }
	}
	unsent := make(chan []byte, 1)
	go func() {
		defer ours.Close()
		unsent <- p.pump(ctx, read, ours)
	}()
	p.feeders = append(p.feeders, func() {
		stop()
		ours.Close()
		select {
		case rest := <-unsent:
			if lends {
				sent, _ := io.ReadAll(theirs)
				lender.Unread(append(sent, rest...))
			}
		case <-time.After(patience):
		}
	})
	return nil
}

// pump returns what it has read and could not write.
func (p *plumbing) pump(ctx context.Context, read func([]byte) (int, error), to io.Writer) []byte {
	for buffer := make([]byte, 32<<10); ; {
		count, err := read(buffer)
		if written, err := to.Write(buffer[:count]); err != nil {
			return buffer[written:count]
		}
		if err != nil {
			// The program takes this for the end of its input, so it must not pass for a success.
			if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EBADF) && ctx.Err() == nil {
				p.fail("read error", err)
			}
			return nil
		}
	}
}

func (p *plumbing) fail(doing string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failure = cmp.Or(p.failure, fmt.Errorf("%s: %s", doing, vfs.Reason(err)))
}

// close is for when the program has gone. It returns once all its output is copied.
func (p *plumbing) close() error {
	for _, finish := range p.feeders {
		finish()
	}
	for _, end := range p.ends {
		end.Close()
	}
	p.drains.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failure
}
