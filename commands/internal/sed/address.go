package sed

import "lx/internal/regex"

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

func (m *machine) selects(s *selector) bool {
	switch {
	case s.last.kind == always:
		return m.isAt(&s.first)
	case s.state == rangeOpen:
		return m.continuesRange(s)
	case s.first.kind == atLine:
		// A range still opens when its first line was read by n or N.
		if s.state == rangeClosed || m.line < s.first.line {
			return false
		}
	case !m.isAt(&s.first):
		return false
	}
	s.state = rangeOpen
	switch last := &s.last; last.kind {
	case atMatch:
		return true
	case atLine:
		return m.continuesRange(s) || m.isAt(&s.first)
	case afterCount:
		last.line = m.line + last.step
	case atMultiple:
		if last.line = m.line; last.step > 0 {
			last.line += last.step - m.line%last.step
		}
	}
	return m.continuesRange(s)
}

func (m *machine) continuesRange(s *selector) bool {
	passed := s.last.kind == atLine && m.line > s.last.line
	if passed || m.isAt(&s.last) {
		s.state = rangeClosed
	}
	return !passed
}

func (m *machine) isAt(a *address) bool {
	switch a.kind {
	case atLine:
		return m.line == a.line
	case everyStep:
		return m.line >= a.line && (m.line-a.line)%a.step == 0
	case atLastLine:
		return m.atLastLine()
	case afterCount, atMultiple:
		return m.line >= a.line
	case atMatch:
		re := m.use(a.regex)
		if re == nil {
			return false
		}
		matched, err := re.Match(m.pattern.text)
		m.fail(err)
		return matched
	}
	return true
}
