package awk

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/vfs"
)

// mainInput is the walk through the files of ARGV.
type mainInput struct {
	// reader has no input between files.
	reader    reader
	separator separator
	// position is the last index of ARGV that was taken.
	position int
	started  bool
	// skip is set by nextfile.
	skip       bool
	begin, end func() flow
	// inSection says that one of those, BEGINFILE or ENDFILE, is running.
	hasBegin, inSection bool
	// fetch waits for the next operand, while those after it are fetched ahead.
	fetch     func() (string, bool)
	stopFetch func()

	inPlace bool
	// editing is the file whose new text is being gathered, or nil.
	editing *edit
}

func (m *machine) nextRecord() (line string, ok bool) {
	for main := &m.main; main.reader.in != nil || m.openNext(); m.closeFile() {
		if main.skip {
			continue
		}
		if line, ok = m.read(&main.reader); ok {
			count(m.nr)
			count(m.fnr)
			return line, true
		}
	}
	return "", false
}

func count(counter *cell) {
	if counter.kind != kindNumber {
		counter.value = number(counter.toNumber())
	}
	counter.number++
}

func (m *machine) closeFile() {
	in := m.main.reader.in
	if in == nil {
		return
	}
	in.Close()
	m.main.reader.in = nil
	if err := in.Err(); err != nil {
		m.fatalf("error reading input file `%s': %s", in.Name, vfs.Reason(err))
	}
	m.fileSection("ENDFILE", m.main.end)
	m.finishEdit()
}

func (m *machine) fileSection(name string, actions func() flow) flow {
	m.main.inSection = true
	ended := m.section(name, actions)
	if m.main.inSection = false; ended == flowExit {
		panic(flowExit)
	}
	return ended
}

// openNext moves to the next file, and carries out the assignments before it.
func (m *machine) openNext() bool {
	main := &m.main
	for float64(main.position+1) < m.argc.toNumber() {
		m.checkpoint()
		main.position++
		m.argind.value = number(float64(main.position))
		arg := m.argv.find(key{index: main.position})
		if arg == nil {
			continue
		}
		if name := m.toText(arg.value); name != "" && !m.assignArgument(name) {
			if main.fetch(); m.openFile(name) {
				return true
			}
		}
	}
	return !main.started && m.openFile("-")
}

func (m *machine) prefetch(operands []string) {
	names := slices.DeleteFunc(slices.Clone(operands), func(name string) bool { return strings.Contains(name, "=") })
	m.main.fetch, m.main.stopFetch = iter.Pull(m.call.Prefetched(names))
}

func (m *machine) openFile(name string) bool {
	main := &m.main
	main.started, main.skip, m.line = true, false, 0
	if main.inPlace {
		m.call.TakeTurn(name)
	}
	in, err := m.openInput(name)
	m.filename.value, m.fnr.value, m.errno.value = text(name), number(0), text("")
	if err != nil {
		m.errno.value = text(vfs.Reason(err))
	}
	main.reader = reader{in: in}
	if main.hasBegin {
		m.setRecord("")
	}
	if err == nil && main.inPlace {
		m.startEdit(name)
	}
	switch {
	case m.fileSection("BEGINFILE", main.begin) == flowNextFile:
		main.skip = true
	case errors.Is(err, syscall.EISDIR):
		m.warnf("command line argument `%s' is a directory: skipped", name)
	case err != nil:
		m.call.Warnf("fatal: cannot open file `%s' for reading: %v", name, err)
		panic(failure{status: statusFatal})
	}
	return err == nil
}

func (m *machine) openInput(name string) (*command.Input, error) {
	if name == "-" || name == "/dev/stdin" {
		return m.call.Open("-")
	}
	if info, err := m.call.FS.Stat(name); err == nil && info.IsDir() {
		return nil, syscall.EISDIR
	}
	return m.call.Open(name)
}

func (m *machine) releaseInput() {
	if m.main.stopFetch(); m.main.reader.in != nil {
		m.main.reader.in.Close()
	}
}
