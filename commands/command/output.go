package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"syscall"
)

// IsBrokenPipe reports whether a write failed because its reader has gone.
func IsBrokenPipe(err error) bool {
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe)
}

const (
	bufferSize = 64 << 10
	// firstFlush is small so that a reader such as head can stop a slow writer early.
	firstFlush = 1 << 10
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Output is a buffered writer whose writes cannot fail: when the reader has
// gone, the file is full or the run is over, the command ends there, with the
// right message and status. So use it only on the command's own goroutine.
type Output struct {
	ctx    context.Context
	writer io.Writer
	pooled *[bufferSize]byte
	// buffer's capacity is when the next flush comes.
	buffer []byte
}

// NewOutput buffers writes to w, for a command that writes files. Flush it before closing w.
func NewOutput(ctx context.Context, w io.Writer) *Output { return &Output{ctx: ctx, writer: w} }

// makeRoom flushes, and doubles the buffer up to its full size.
func (o *Output) makeRoom() {
	o.Flush()
	if o.pooled == nil {
		o.pooled = buffers.Get().(*[bufferSize]byte)
	}
	size := min(max(2*cap(o.buffer), firstFlush), bufferSize)
	o.buffer = o.pooled[:0:size]
}

// Recycle gives back the buffer of a flushed Output, for a command that writes many files.
func (o *Output) Recycle() {
	if o.pooled != nil {
		buffers.Put(o.pooled)
		o.pooled, o.buffer = nil, nil
	}
}

// Flush writes what is buffered.
func (o *Output) Flush() {
	if pending := o.buffer; len(pending) > 0 {
		o.buffer = o.buffer[:0]
		o.send(pending)
	}
}

// drain is Flush for a command that is already ending.
func (o *Output) drain() (err error) {
	if len(o.buffer) > 0 {
		_, err = o.writer.Write(o.buffer)
	}
	return err
}

func (o *Output) send(p []byte) {
	checkpoint(o.ctx)
	if _, err := o.writer.Write(p); err != nil {
		panic(abort{"write error: ", err})
	}
}

// Bytes writes p.
func (o *Output) Bytes(p []byte) {
	if len(p) > cap(o.buffer)-len(o.buffer) {
		if o.makeRoom(); len(p) > cap(o.buffer) {
			o.send(p)
			return
		}
	}
	o.buffer = append(o.buffer, p...)
}

// Print writes s.
func (o *Output) Print(s string) {
	for len(s) > cap(o.buffer)-len(o.buffer) {
		fits := cap(o.buffer) - len(o.buffer)
		o.buffer, s = append(o.buffer, s[:fits]...), s[fits:]
		o.makeRoom()
	}
	o.buffer = append(o.buffer, s...)
}

// Byte writes b.
func (o *Output) Byte(b byte) {
	if len(o.buffer) == cap(o.buffer) {
		o.makeRoom()
	}
	o.buffer = append(o.buffer, b)
}

// Line writes p and a newline.
func (o *Output) Line(p []byte) {
	o.Bytes(p)
	o.Byte('\n')
}

// Println writes s and a newline.
func (o *Output) Println(s string) {
	o.Print(s)
	o.Byte('\n')
}

// Int writes n in decimal, padded with spaces on the left to width.
func (o *Output) Int(n int64, width int) {
	var scratch [20]byte
	digits := strconv.AppendInt(scratch[:0], n, 10)
	for range width - len(digits) {
		o.Byte(' ')
	}
	for _, digit := range digits {
		o.Byte(digit)
	}
}

// Printf writes formatted text.
func (o *Output) Printf(format string, args ...any) { fmt.Fprintf(o, format, args...) }

// Write is Bytes as an io.Writer.
func (o *Output) Write(p []byte) (int, error) {
	o.Bytes(p)
	return len(p), nil
}
