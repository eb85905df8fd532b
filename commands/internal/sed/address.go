package sed

import "lx/internal/base/regex"

type addressKind uint8

const (
	always     addressKind = iota
	atLine                 // N
	everyStep              // FIRST~STEP
	atLastLine             // $
	atMatch                // /RE/
	afterCount             // ,+N
	atMultiple             // ,~N
)

type address struct {
	kind       addressKind
	line, step int
	regex      *regex.Regexp
}

type rangeState uint8

const (
	rangeUnopened rangeState = iota
	rangeOpen
	rangeClosed
)

// selector picks the lines that a command applies to.
type selector struct {
	first, last address
	negated     bool
	state       rangeState
	// openedAt is the line on which the range last started.
	openedAt int
}

func (p *parser) selector() (s selector) {
	if s.first = p.address(); s.first.kind >= afterCount {
		p.fail("invalid usage of +N or ~N as first address")
	}
	if p.skip(blanks); s.first.kind != always && p.accept(',') {
		p.skip(blanks)
		if s.last = p.address(); s.last.kind == always {
			p.next()
			p.fail("unexpected `,'")
		}
	}
	p.skip(blanks)
	s.negated = p.accept('!')
	if p.skip(blanks); p.accept('!') {
		p.fail("multiple `!'s")
	}
	s.reset()
	return s
}

func (p *parser) address() address {
	switch {
	case p.accept('/'):
		return p.regexAddress('/')
	case p.accept('\\'):
		return p.regexAddress(p.next())
	case p.accept('$'):
		return address{kind: atLastLine}
	case p.seesDigit():
		a := address{kind: atLine, line: p.number()}
		if p.skip(blanks); !p.posix && p.accept('~') {
			if a.step = p.number(); a.step > 0 {
				a.kind = everyStep
			}
		}
		return a
	case p.posix:
	case p.accept('+'):
		return address{kind: afterCount, step: p.number()}
	case p.accept('~'):
		return address{kind: atMultiple, step: p.number()}
	}
	return address{}
}

func (p *parser) regexAddress(delimiter int) address {
	pattern, ok := p.delimited(delimiter, true)
	if !ok {
		p.fail("unterminated address regex")
	}
	var options regex.Options
	for {
		switch p.skip(blanks); {
		case !p.posix && p.accept('I'):
			options.IgnoreCase = true
		case !p.posix && p.accept('M'):
			options.Multiline = true
		default:
			return address{kind: atMatch, regex: p.regex(pattern, options)}
		}
	}
}

func (s *selector) startsBeforeInput() bool { return s.first.kind == atLine && s.first.line == 0 }

func (s *selector) reset() {
	if s.state = rangeUnopened; s.startsBeforeInput() && s.last.kind != always {
		s.state = rangeOpen
	}
}

// selects reports whether the current line is one of the selector's, and keeps track of its range.
func (m *machine) selects(s *selector) bool {
	if s.last.kind == always {
		return m.matches(&s.first)
	}
	opens := s.state != rangeOpen
	if opens {
		if !m.opens(s) {
			return false
		}
		s.state, s.openedAt = rangeOpen, m.line
	}
	var ends bool
	switch last := &s.last; last.kind {
	case atLine:
		ends = m.line >= last.line
	case afterCount:
		ends = m.line >= s.openedAt+last.step
	case atMultiple:
		ends = last.step == 0 || m.line/last.step > s.openedAt/last.step
	case atMatch:
		ends = !opens && m.matches(last)
	default:
		ends = m.matches(last)
	}
	if ends {
		s.state = rangeClosed
	}
	// Commands such as n and d can carry the input past the line that was to be the last.
	return opens || s.last.kind != atLine || m.line <= s.last.line
}

// opens reports whether a range starts here. One whose first line never reached this command starts late.
func (m *machine) opens(s *selector) bool {
	if s.first.kind == atLine && m.line > s.first.line {
		return s.state == rangeUnopened && (s.last.kind != atLine || m.line <= s.last.line)
	}
	return m.matches(&s.first)
}

func (m *machine) matches(a *address) bool {
	switch a.kind {
	case atLine:
		return m.line == a.line
	case everyStep:
		return m.line >= a.line && (m.line-a.line)%a.step == 0
	case atLastLine:
		return m.atLastLine()
	}
	re := m.use(a.regex)
	if re == nil {
		return false
	}
	matched, err := re.Match(m.pattern.text)
	m.fail(err)
	return matched
}
