package sed

import (
	"bytes"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/internal/base/quoting"
)

// queueEntrySize is what a waiting a, r or R counts against the memory limit.
const queueEntrySize = 16

// sink is an output that holds back the delimiter of a line that came without
// one, until more is written.
type sink struct {
	*command.Output
	owesNewline bool
	// unbuffered is for files, which the script may read back.
	unbuffered bool
}

func (s *sink) settle(newline byte) {
	if s.owesNewline {
		s.Byte(newline)
		s.owesNewline = false
	}
}

func (s *sink) line(text []byte, newline byte, unterminated bool) {
	s.settle(newline)
	s.Bytes(text)
	if s.owesNewline = unterminated; !unterminated {
		s.Byte(newline)
	}
	if s.unbuffered {
		s.Flush()
	}
}

func (m *machine) print(to *sink) { to.line(m.pattern.text, m.newline, m.pattern.unterminated) }

func (m *machine) printFirstLine(to *sink) {
	if end := bytes.IndexByte(m.pattern.text, m.newline); end >= 0 {
		to.line(m.pattern.text[:end], m.newline, false)
	} else {
		m.print(to)
	}
}

func (m *machine) writeText(text []byte) {
	if len(text) > 0 {
		m.out.line(text[:len(text)-1], m.newline, false)
	}
}

// flushQueue writes what a, r and R have left for the end of the cycle.
func (m *machine) flushQueue() {
	if len(m.queue) == 0 {
		return
	}
	for _, in := range m.queue {
		switch in.name {
		case 'a':
			m.out.settle(m.newline)
			m.out.Bytes(in.text)
		case 'r':
			m.out.settle(m.newline)
			m.copyFile(in.operand)
		case 'R':
			if line := m.lineFrom(in.operand); len(line) > 0 {
				m.out.settle(m.newline)
				m.out.Bytes(line)
			}
		}
	}
	m.call.Release(queueEntrySize * len(m.queue))
	m.queue = m.queue[:0]
}

// list writes the pattern space unambiguously, wrapped at width unless that is 0.
func (m *machine) list(width int) {
	m.out.settle(m.newline)
	column := 0
	for _, b := range m.pattern.text {
		shown := string(rune(b))
		if b == '\\' || !filter.IsPrint(b) {
			shown = quoting.Escape(string([]byte{b}))
		}
		if width > 0 && column+len(shown) >= width {
			m.out.line([]byte{'\\'}, m.newline, false)
			column = 0
		}
		m.out.Print(shown)
		column += len(shown)
	}
	m.out.line([]byte{'$'}, m.newline, false)
}

// evaluate runs an e command.
func (m *machine) evaluate(script string) {
	if script == "" {
		m.evaluatePattern()
		return
	}
	m.out.settle(m.newline)
	m.out.Bytes(m.outputOf(script))
}

func (m *machine) evaluatePattern() {
	m.pattern.set(bytes.TrimSuffix(m.outputOf(string(m.pattern.text)), []byte{m.newline}))
	m.account(len(m.pattern.text))
}

// capture holds a child's output within the memory limit. A child may write from any goroutine.
type capture struct {
	call *command.Call
	text []byte
}

func (c *capture) Write(p []byte) (int, error) {
	if err := c.call.Memory.Reserve(int64(len(p))); err != nil {
		return 0, err
	}
	c.text = append(c.text, p...)
	return len(p), nil
}

func (m *machine) outputOf(script string) []byte {
	output := &capture{call: m.call}
	_, err := m.call.Exec(m.ctx, command.Child{Args: []string{"sh", "-c", script}, Stdout: output})
	m.call.Memory.Release(int64(len(output.text)))
	m.fail(err)
	return output.text
}
