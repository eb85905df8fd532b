package sed

import (
	"errors"
	"io/fs"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// files is what the script's r, R, w and W commands have open.
type files struct {
	written map[string]*sink
	created []afero.File
	// read holds nil for a file that cannot be opened.
	read map[string]*command.Input
}

// openFiles creates every file that the script writes, before any line is read.
func (m *machine) openFiles() error {
	m.written, m.read = map[string]*sink{}, map[string]*command.Input{}
	for i := range m.code {
		in := &m.code[i]
		name := in.operand
		if writes := in.name == 'w' || in.name == 'W' || in.name == 's' && name != ""; !writes || m.written[name] != nil {
			continue
		}
		switch name {
		case "/dev/stdout":
			m.written[name] = &sink{Output: m.call.Out}
		case "/dev/stderr":
			m.written[name] = &sink{Output: command.NewOutput(m.ctx, m.call.Stderr), unbuffered: true}
		default:
			file, err := m.call.FS.Create(name)
			if err != nil {
				return fatalf("couldn't open file %s: %v", name, err)
			}
			m.created = append(m.created, file)
			m.written[name] = &sink{Output: command.NewOutput(m.ctx, file), unbuffered: true}
		}
	}
	return nil
}

func (m *machine) closeFiles() (failure error) {
	m.rewindFiles()
	for _, file := range m.created {
		if err := file.Close(); err != nil {
			failure = fatalf("couldn't close %s: %v", file.Name(), err)
		}
	}
	return failure
}

func (m *machine) rewindFiles() {
	for _, reader := range m.read {
		if reader != nil {
			reader.Close()
		}
	}
	clear(m.read)
}

// openToRead returns nil for a file that r and R pass over in silence, as GNU's do.
func (m *machine) openToRead(name string) *command.Input {
	if name == "/dev/stdin" {
		name = "-"
	}
	if name == "-" && m.reader != nil && m.reader.Name == "-" {
		m.pattern.own()
		m.giveBack()
	}
	reader, err := m.call.Open(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		m.fail(fatalf("couldn't open file %s: %v", name, err))
	}
	return reader
}

func (m *machine) copyFile(name string) {
	reader := m.openToRead(name)
	if reader == nil {
		return
	}
	defer reader.Close()
	if filter.Copy(m.out.Output, reader); reader.Err() != nil {
		m.fail(fatalf("read error on %s: %v", name, reader.Err()))
	}
}

func (m *machine) lineFrom(name string) []byte {
	reader, opened := m.read[name]
	if !opened || name == "/dev/stdin" {
		reader = m.openToRead(name)
		m.read[name] = reader
	}
	if reader == nil {
		return nil
	}
	return reader.Line(m.newline)
}

// prependFiles runs each "0r FILE".
func (m *machine) prependFiles() {
	for i := range m.code {
		if in := &m.code[i]; in.name == 'r' && in.startsBeforeInput() && in.last.kind == always {
			m.copyFile(in.operand)
		}
	}
}
