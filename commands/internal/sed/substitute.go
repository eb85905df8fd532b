package sed

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/commands/internal/filter"
	"lx/internal/base/regex"
)

// piece is part of a replacement: a change of case, a group, or else literal text.
type piece struct {
	literal []byte
	// group is -1 unless the piece is one.
	group int
	// conversion is one of U, L, E, u and l, or 0.
	conversion byte
}

type substitution struct {
	regex       *regex.Regexp
	replacement []piece
	// highestGroup is 0 when only the bounds of a match are needed.
	highestGroup            int
	occurrence              int
	global, print, evaluate bool
	// printFirst is p before e: print the command, not what it wrote.
	printFirst bool
}

func (p *parser) substitution(in *instruction) {
	delimiter := p.next()
	pattern, ok := p.delimited(delimiter, true)
	replacement := ""
	if ok {
		replacement, ok = p.delimited(delimiter, false)
	}
	if !ok {
		p.fail("unterminated `s' command")
	}
	s := new(substitution)
	in.substitution = s
	s.parseReplacement(replacement)
	s.regex = p.regex(pattern, p.substitutionFlags(in))
	if s.regex != nil && s.highestGroup > s.regex.Groups() {
		p.fail("invalid reference \\%d on `s' command's RHS", s.highestGroup)
	}
}

func (p *parser) substitutionFlags(in *instruction) (options regex.Options) {
	s := in.substitution
	once := func(flag *bool, name int) {
		if *flag {
			p.fail("multiple `%c' options to `s' command", name)
		}
		*flag = true
	}
	for !p.atCommandEnd() {
		if p.seesDigit() {
			p.occurrence(s)
			continue
		}
		switch flag := p.next(); {
		case flag == 'g':
			once(&s.global, flag)
		case flag == 'p':
			once(&s.print, flag)
		case flag == 'w':
			in.operand = p.fileName()
		case flag == '\r' && p.peek() == '\n':
		case !p.posix && (flag == 'i' || flag == 'I'):
			options.IgnoreCase = true
		case !p.posix && (flag == 'm' || flag == 'M'):
			options.Multiline = true
		case !p.posix && flag == 'e':
			p.refuseInSandbox()
			s.evaluate, s.printFirst, s.print = true, s.print, false
		default:
			p.fail("unknown option to `s'")
		}
	}
	return options
}

func (p *parser) occurrence(s *substitution) {
	if s.occurrence > 0 {
		p.next()
		p.fail("multiple number options to `s' command")
	}
	if s.occurrence = p.number(); s.occurrence == 0 {
		p.fail("number option to `s' command may not be zero")
	}
}

func (s *substitution) parseReplacement(text string) {
	for text != "" {
		b, rest := text[0], text[1:]
		next := piece{group: -1}
		switch {
		case b == '&':
			next.group = 0
		case b != '\\' || rest == "":
			next.literal = []byte{b}
		case filter.IsDigit(rest[0]):
			next.group, rest = int(rest[0]-'0'), rest[1:]
		case strings.IndexByte("ULEul", rest[0]) >= 0:
			next.conversion, rest = rest[0], rest[1:]
		default:
			var ok bool
			if b, rest, ok = cutEscape(rest); !ok {
				b, rest = rest[0], rest[1:]
			}
			next.literal = []byte{b}
		}
		if last := len(s.replacement) - 1; last >= 0 && next.literal != nil && s.replacement[last].literal != nil {
			s.replacement[last].literal = append(s.replacement[last].literal, b)
		} else {
			s.replacement = append(s.replacement, next)
		}
		s.highestGroup, text = max(s.highestGroup, next.group), rest
	}
}

// substitute runs an s command.
func (m *machine) substitute(in *instruction) {
	s := in.substitution
	re := m.use(s.regex)
	if re == nil || !m.replace(re, s) {
		return
	}
	m.replaced = true
	if s.printFirst {
		m.print(&m.out)
	}
	if s.evaluate {
		m.evaluatePattern()
	}
	if s.print {
		m.print(&m.out)
	}
	if in.operand != "" {
		m.print(m.written[in.operand])
	}
}

func (m *machine) replace(re *regex.Regexp, s *substitution) (replaced bool) {
	text, result := m.pattern.text, m.scratch[:0]
	copied, previousEnd, count := 0, -1, 0
	for from := 0; from <= len(text); {
		groups := m.search(re, s.highestGroup > 0, from)
		if groups == nil {
			break
		}
		start, stop := groups[0], groups[1]
		if from = stop; start == stop {
			_, size := m.decode(text[stop:])
			if from += max(size, 1); start == previousEnd {
				continue
			}
		}
		if previousEnd, count = stop, count+1; count < s.occurrence {
			continue
		}
		if !replaced {
			result = slices.Grow(result, len(text)) // Growing by steps would copy a long text many times.
		}
		result = m.expand(s, append(result, text[copied:start]...), text, groups)
		m.account(len(result))
		if copied, replaced = stop, true; !s.global {
			break
		}
	}
	if replaced {
		m.adopt(append(result, text[copied:]...))
	}
	return replaced
}

func (m *machine) search(re *regex.Regexp, withGroups bool, from int) (groups []int) {
	var err error
	if withGroups {
		groups, err = re.Submatch(m.pattern.text, from)
	} else if m.bounds[0], m.bounds[1], err = re.Find(m.pattern.text, from); m.bounds[0] >= 0 {
		groups = m.bounds[:]
	}
	m.fail(err)
	return groups
}

// expand appends the replacement for one match.
func (m *machine) expand(s *substitution, result, text []byte, groups []int) []byte {
	var lasting, once byte
	for i := range s.replacement {
		piece := &s.replacement[i]
		part := piece.literal
		switch at := 2 * piece.group; {
		case piece.conversion == 'u' || piece.conversion == 'l':
			once = filter.Upper(piece.conversion)
		case piece.conversion == 'E':
			lasting, once = 0, 0
		case piece.conversion != 0:
			lasting, once = piece.conversion, 0
		case at >= 0 && at < len(groups) && groups[at] >= 0:
			part = text[groups[at]:groups[at+1]]
		}
		if once != 0 && len(part) > 0 {
			_, size := m.decode(part)
			result, part, once = m.appendInCase(result, part[:size], once), part[size:], 0
		}
		result = m.appendInCase(result, part, lasting)
	}
	return result
}

// appendInCase appends text in upper case for U, in lower for L, and as it is for 0.
func (m *machine) appendInCase(result, text []byte, conversion byte) []byte {
	if conversion == 0 {
		return append(result, text...)
	}
	for len(text) > 0 {
		switch r, size := m.decode(text); {
		case r == utf8.RuneError:
			result, text = append(result, text[:size]...), text[size:]
		case conversion == 'U':
			result, text = utf8.AppendRune(result, unicode.ToUpper(r)), text[size:]
		default:
			result, text = utf8.AppendRune(result, unicode.ToLower(r)), text[size:]
		}
	}
	return result
}
