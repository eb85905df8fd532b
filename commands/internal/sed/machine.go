package sed

import (
	"bytes"
	"context"
	"errors"
	"strconv"

	"lx/commands/command"
	"lx/internal/base/regex"
)

// space is the pattern space or the hold space.
type space struct {
	// text is the input's own bytes while borrowed, and otherwise lies in buffer.
	text, buffer []byte
	borrowed     bool
	// unterminated says that the line had no delimiter, so it is written with none.
	unterminated bool
}

func (s *space) set(text []byte) {
	s.buffer = append(s.buffer[:0], text...)
	s.text, s.borrowed = s.buffer, false
}

func (s *space) own() {
	if s.borrowed {
		s.set(s.text)
	}
}

func (s *space) add(delimiter byte, text []byte) {
	if s.borrowed || len(s.text)+len(text) >= cap(s.text) {
		s.set(s.text) // This also takes back the room that D has left at the front.
	}
	if size := len(s.text) + 1 + len(text); size > cap(s.text) {
		s.buffer = append(make([]byte, 0, size+size/2), s.text...)
		s.text = s.buffer
	}
	s.text = append(append(s.text, delimiter), text...)
}

// ending is how a run of the script ends.
type ending uint8

const (
	goOn ending = iota
	finished
	deleted
	// restarted runs the script again with no new line, as D does.
	restarted
)

type machine struct {
	*sed
	input
	files
	ctx  context.Context
	call *command.Call
	code []instruction
	// newline ends lines: NUL under -z.
	newline byte

	pattern, hold space
	scratch       []byte
	bounds        [2]int
	// out is standard output, or the new text of the file being edited.
	out       sink
	queue     []*instruction
	lastRegex *regex.Regexp
	replaced  bool
	quit      bool
	// err stops the script. Nothing more is written.
	err      error
	reserved int
	jumps    uint
}

func newMachine(ctx context.Context, c *command.Call, s *sed, code []instruction) *machine {
	return &machine{sed: s, ctx: ctx, call: c, code: code, newline: s.delimiter(), out: sink{Output: c.Out}}
}

// process runs the script on each line of the files.
func (m *machine) process(names []string) (err error) {
	defer func() { err = errors.Join(err, m.closeFiles()) }()
	if err := m.openFiles(); err != nil {
		return err
	}
	if err := m.startInput(names); err != nil {
		return err
	}
	defer m.closeInput()
	for last := deleted; !m.quit && (last == restarted || m.readLine(false)); {
		if last = m.run(); m.err != nil {
			break
		}
		if last == finished && !m.quiet {
			m.print(&m.out)
		}
		if last != restarted {
			m.flushQueue()
		}
		if m.eager {
			m.call.Out.Flush()
		}
	}
	if m.err == nil {
		m.saveEdit()
	}
	return m.err
}

func (m *machine) fail(err error) {
	if err != nil && m.err == nil {
		m.err = err
	}
}

// account keeps the reservation above the size of the spaces, given the largest.
func (m *machine) account(size int) {
	const spaces = 3
	if size > m.reserved {
		m.call.Reserve(spaces * (size + size/4 - m.reserved))
		m.reserved = size + size/4
	}
}

// adopt makes text, which was built in scratch, the pattern space.
func (m *machine) adopt(text []byte) {
	m.scratch = m.pattern.buffer
	m.pattern.text, m.pattern.buffer, m.pattern.borrowed = text, text, false
}

// use notes re as the last regex used, or returns the last one if re is nil.
func (m *machine) use(re *regex.Regexp) *regex.Regexp {
	if re != nil {
		m.lastRegex = re
	} else if m.lastRegex == nil {
		m.fail(errors.New("-e expression #1, char 0: no previous regular expression"))
	}
	return m.lastRegex
}

// run takes the pattern space through the script once.
func (m *machine) run() ending {
	for pc := 0; pc < len(m.code) && m.err == nil; pc++ {
		in := &m.code[pc]
		if selected := in.first.kind == always || m.selects(&in.selector); selected == in.negated {
			if in.name == '{' {
				pc = in.number
			}
			continue
		}
		switch in.name {
		case '{', '}', ':', 'v':
		case 's':
			m.substitute(in)
		case 'b', 't', 'T':
			if m.takesJump(in.name) {
				pc = in.number
			}
		default:
			if outcome := m.execute(in); outcome != goOn {
				return outcome
			}
		}
	}
	return finished
}

func (m *machine) takesJump(name byte) bool {
	m.tick()
	if name == 'b' {
		return true
	}
	taken := m.replaced == (name == 't')
	m.replaced = false
	return taken
}

// tick lets the end of the run stop a script that loops without reading or writing.
func (m *machine) tick() {
	if m.jumps++; m.jumps%16 == 0 {
		m.call.Checkpoint()
	}
}

func (m *machine) execute(in *instruction) ending {
	switch in.name {
	case 'd':
		return deleted
	case 'D':
		return m.deleteFirstLine()
	case 'c':
		if in.state != rangeOpen {
			m.writeText(in.text)
		}
		return deleted
	case 'n', 'N':
		return m.nextLine(in.name == 'N')
	case 'q', 'Q':
		return m.stop(in)
	case 'g', 'G', 'h', 'H', 'x', 'y', 'z':
		m.move(in)
	default:
		m.write(in)
	}
	return goOn
}

func (m *machine) deleteFirstLine() ending {
	end := bytes.IndexByte(m.pattern.text, m.newline)
	if end < 0 {
		return deleted
	}
	m.tick()
	m.pattern.text = m.pattern.text[end+1:]
	return restarted
}

func (m *machine) nextLine(join bool) ending {
	if m.atLastLine() {
		if join && m.posix {
			return deleted
		}
		return finished
	}
	if !join && !m.quiet {
		m.print(&m.out)
	}
	m.flushQueue()
	m.readLine(join)
	return goOn
}

func (m *machine) stop(in *instruction) ending {
	if m.quit = true; m.call.Status == 0 {
		m.call.Status = in.number & 0xff
	}
	if in.name == 'Q' {
		m.queue = nil
		return deleted
	}
	if !m.quiet {
		m.print(&m.out)
	}
	m.out.settle(m.newline)
	return deleted
}

// move runs the commands that only change the spaces.
func (m *machine) move(in *instruction) {
	pattern, hold := &m.pattern, &m.hold
	switch in.name {
	case 'g':
		pattern.set(hold.text)
		pattern.unterminated = hold.unterminated
	case 'h':
		hold.set(pattern.text)
		hold.unterminated = pattern.unterminated
	case 'G':
		pattern.add(m.newline, hold.text)
		pattern.unterminated = hold.unterminated
	case 'H':
		hold.add(m.newline, pattern.text)
		hold.unterminated = pattern.unterminated
	case 'x':
		pattern.own()
		*pattern, *hold = *hold, *pattern
	case 'y':
		m.adopt(in.transliterate.apply(m.scratch, pattern.text))
	case 'z':
		pattern.set(nil)
	}
	m.account(max(len(pattern.text), len(hold.text)))
}

// write runs the commands that only produce output, now or at the end of the cycle.
func (m *machine) write(in *instruction) {
	switch in.name {
	case 'p':
		m.print(&m.out)
	case 'P':
		m.printFirstLine(&m.out)
	case 'w':
		m.print(m.written[in.operand])
	case 'W':
		m.printFirstLine(m.written[in.operand])
	case 'i':
		m.writeText(in.text)
	case '=':
		m.out.line(strconv.AppendInt(m.scratch[:0], int64(m.line), 10), m.newline, false)
	case 'F':
		m.out.line([]byte(m.name), m.newline, false)
	case 'l':
		m.list(in.number)
	case 'e':
		m.evaluate(in.operand)
	case 'a', 'r', 'R':
		m.call.Reserve(queueEntrySize)
		m.queue = append(m.queue, in)
	}
}
