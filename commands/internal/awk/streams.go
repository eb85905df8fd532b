package awk

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/vfs"
)

// stdioBuffer is the size of C's buffers, which decides how gawk's output and a child's interleave.
const stdioBuffer = 4096

// streams is the files and commands that a program has opened.
type streams struct {
	open   map[streamName]*stream
	serial int
	// held keeps standard output back once a pipe is open, since gawk's comes after that of pipes left open.
	held *bufio.Writer
}

// streamName is a file or command with how it is used: > or | for writing, << or |< for reading.
type streamName struct{ mode, name string }

type stream struct {
	serial int
	reader reader
	writer io.Writer
	// flush may be nil. close returns what the function of that name does.
	flush func()
	close func() int
}

// spool gathers output within the memory limit.
type spool struct {
	m    *machine
	data []byte
}

func (s *spool) Write(p []byte) (int, error) {
	s.m.charge(len(p))
	s.m.streamBytes += len(p)
	s.data = append(s.data, p...)
	return len(p), nil
}

func (s *spool) discard() { s.m.streamBytes -= len(s.data) }

// writerFunc adapts a write that cannot fail.
type writerFunc func(p []byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func (m *machine) writeOut(p []byte) {
	switch {
	case m.main.editing != nil:
		_, _ = m.main.editing.Write(p) // It cannot fail, and nor can the writer under held.
	case m.streams.held != nil:
		_, _ = m.streams.held.Write(p)
	default:
		m.call.Out.Bytes(p)
	}
}

func (m *machine) flushOut() {
	if m.streams.held != nil {
		m.streams.held.Flush()
	}
	m.call.Out.Flush()
}

// opened returns a stream if it is open, and refuses one with no name.
func (m *machine) opened(id streamName) *stream {
	if id.name == "" {
		m.fatalf("expression for `%s' redirection has null string value", id.mode[:1])
	}
	return m.streams.open[id]
}

func (m *machine) register(id streamName, s *stream) *stream {
	m.charge(stdioBuffer)
	m.streamBytes += stdioBuffer
	m.streams.serial++
	s.serial, m.streams.open[id] = m.streams.serial, s
	return s
}

// writeTo sends p where a print's redirection says.
func (m *machine) writeTo(redirection, name string, p []byte) {
	id := streamName{redirection[:1], name}
	s := m.opened(id)
	switch {
	case s != nil:
	case redirection == "|":
		s = m.register(id, m.pipeTo(name))
	default:
		s = m.register(id, m.create(name, redirection == ">>"))
	}
	_, err := s.writer.Write(p)
	m.checkWrite(name, err)
}

func (m *machine) checkWrite(name string, err error) {
	if err != nil {
		m.fatalf("print to \"%s\" failed: %s", name, vfs.Reason(err))
	}
}

func (m *machine) create(name string, appending bool) *stream {
	succeed := func() int { return 0 }
	switch name {
	case "/dev/stdout", "/dev/fd/1", "-":
		return &stream{writer: writerFunc(m.writeOut), flush: m.flushOut, close: succeed}
	case "/dev/stderr", "/dev/fd/2":
		return &stream{close: succeed, writer: writerFunc(func(p []byte) {
			if m.call.Terminal.Attached {
				m.flushOut()
			}
			_, err := m.call.Stderr.Write(p)
			m.checkWrite(name, err)
		})}
	}
	flags := filter.Replace
	if appending {
		flags = filter.Append
	}
	file, err := m.call.FS.OpenFile(name, flags, 0o666)
	if err != nil {
		m.fatalf("cannot redirect to `%s': %s", name, vfs.Reason(err))
	}
	buffered := bufio.NewWriterSize(file, stdioBuffer)
	return &stream{
		writer: buffered,
		flush:  func() { m.checkWrite(name, buffered.Flush()) },
		close: func() int {
			m.checkWrite(name, cmp.Or(buffered.Flush(), file.Close()))
			return 0
		},
	}
}

func (m *machine) child(script string) command.Child {
	return command.Child{Args: []string{"sh", "-c", script}, Env: m.childEnvironment()}
}

// exec runs a child to its end. It flushes nothing.
func (m *machine) exec(child command.Child) int {
	status, err := m.call.Shell.Exec(m.ctx, child)
	if err != nil {
		m.warnf("cannot run `%s': %s", child.Args[2], vfs.Reason(err))
	}
	return status
}

// pipeTo gathers a command's input, and runs it when the pipe is closed. So its output has one certain place.
func (m *machine) pipeTo(script string) *stream {
	m.flushAll()
	if m.streams.held == nil && !m.call.Terminal.Attached {
		m.streams.held = bufio.NewWriterSize(m.call.Out, stdioBuffer)
	}
	gathered, child := &spool{m: m}, m.child(script)
	return &stream{writer: gathered, close: func() int {
		defer gathered.discard()
		m.call.Out.Flush()
		child.Stdin = bytes.NewReader(gathered.data)
		return m.exec(child)
	}}
}

func (m *machine) pipeFrom(script string) *stream {
	m.flushAll()
	ctx, cancel := context.WithCancel(m.ctx)
	output, childOutput := io.Pipe()
	child, status := m.child(script), make(chan int, 1)
	child.Stdout = childOutput
	go func() {
		code, err := m.call.Shell.Exec(ctx, child)
		childOutput.CloseWithError(err)
		status <- code
	}()
	in := m.call.NewInput(script, output)
	return &stream{reader: reader{in: in}, close: func() int {
		defer cancel()
		in.Close()
		output.Close()
		return <-status
	}}
}

// readFrom is getline from a file or a command. Its result is 1, 0 at the end, or -1.
func (m *machine) readFrom(redirection, name string) (line string, result float64) {
	id := streamName{redirection + "<", name}
	s := m.opened(id)
	switch {
	case s != nil:
	case redirection == "|":
		s = m.register(id, m.pipeFrom(name))
	default:
		in, err := m.openInput(name)
		if err != nil {
			return "", m.failedRead(name, err)
		}
		s = m.register(id, &stream{reader: reader{in: in}, close: func() int {
			in.Close()
			return 0
		}})
	}
	line, ok := m.read(&s.reader)
	if err := s.reader.in.Err(); !ok && err != nil {
		return "", m.failedRead(name, err)
	}
	return line, truth(ok)
}

// failedRead sets ERRNO. A loop over getline takes -1 for the end, so trouble that a disk would not have is also reported.
func (m *machine) failedRead(name string, err error) float64 {
	m.errno.value = text(vfs.Reason(err))
	if !vfs.IsMissing(err) && !errors.Is(err, syscall.EISDIR) && !errors.Is(err, os.ErrPermission) {
		m.call.Failf("%s: %v", name, err)
	}
	return -1
}

func (m *machine) closeStream(id streamName) int {
	s := m.streams.open[id]
	delete(m.streams.open, id)
	m.streamBytes -= stdioBuffer
	return s.close()
}

// close is the function of that name.
func (m *machine) close(name string) int {
	for _, mode := range []string{">", "|", "<<", "|<"} {
		if id := (streamName{mode, name}); m.streams.open[id] != nil {
			if mode[0] == '|' {
				m.flushOut()
			}
			return m.closeStream(id)
		}
	}
	m.errno.value = text("close of redirection that was never opened")
	return -1
}

func (m *machine) flushAll() {
	m.flushOut()
	for _, s := range m.streams.open {
		if s.flush != nil {
			s.flush()
		}
	}
}

// flush is fflush with a name.
func (m *machine) flush(name string) int {
	if name != "" && name != "/dev/stdout" && name != "/dev/stderr" && m.streams.open[streamName{">", name}] == nil && m.streams.open[streamName{"|", name}] == nil {
		m.warnf("fflush: `%s' is not an open file, pipe or co-process", name)
		return -1
	}
	m.flushAll()
	return 0
}

// closeAll ends every stream, newest first, even if one fails or the command is being cut short.
func (m *machine) closeAll() {
	ids := slices.SortedFunc(maps.Keys(m.streams.open), func(a, b streamName) int { return m.streams.open[a].serial - m.streams.open[b].serial })
	if m.streams.held != nil {
		defer m.streams.held.Flush()
	}
	for _, id := range ids {
		defer m.guard(func() { m.closeStream(id) })
	}
}
