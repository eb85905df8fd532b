package awk

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/internal/base/regex"
)

// maxCached bounds the caches of patterns and formats that a program builds as it runs.
const maxCached = 256

// pattern is a regular expression, compiled when needed for each setting of IGNORECASE.
type pattern struct {
	source        string
	exact, folded *regex.Regexp
	// plain says that source has no operator, and so can be searched for as it is.
	plain bool
}

func (m *machine) patternOf(source string) *pattern {
	p := m.regexes[source]
	if p == nil {
		if len(m.regexes) >= maxCached {
			clear(m.regexes)
		}
		p = &pattern{source: strings.Clone(source), plain: utf8.ValidString(source) && regex.Quote(source) == source}
		m.regexes[p.source] = p
	}
	return p
}

func (m *machine) compilePattern(source string) (*regex.Regexp, error) {
	m.warnOfEscapes(source)
	return regex.Compile(source, regex.Options{Syntax: regex.Awk, IgnoreCase: m.ignoreCase, Bytes: m.texts.bytes})
}

// warnOfEscapes names, once each, those that mean nothing here. Most often that is Perl's \d.
func (m *machine) warnOfEscapes(source string) {
	const known = `abfnrtvx0123456789sSwWyB<>'{}()|*+?.^$\[]/-` + "`\n"
	for i := 0; i+1 < len(source); i++ {
		if source[i] != '\\' {
			continue
		}
		i++
		if char := source[i : i+1]; char < "\x80" && !strings.Contains(known, char) && !strings.Contains(m.warnedEscapes, char) {
			m.warnedEscapes += char
			m.warnf("regexp escape sequence `\\%s' is not a known regexp operator", char)
		}
	}
}

func (m *machine) regexp(p *pattern) *regex.Regexp {
	compiled := &p.exact
	if m.ignoreCase {
		compiled = &p.folded
	}
	if *compiled == nil {
		var err error
		if *compiled, err = m.compilePattern(p.source); err != nil {
			m.fatalf("invalid regexp: %v: /%s/", err, p.source)
		}
	}
	return *compiled
}

func (m *machine) check(err error) {
	if err != nil {
		m.fatalf("%v", err)
	}
}

func (m *machine) isMatch(p *pattern, text string) bool {
	if p.plain && !m.ignoreCase {
		return strings.Contains(text, p.source)
	}
	found, err := m.regexp(p).MatchString(text)
	m.check(err)
	return found
}

func (m *machine) find(p *pattern, text string, from int) (start, end int) {
	if p.plain && !m.ignoreCase {
		if start = strings.Index(text[from:], p.source); start < 0 {
			return -1, -1
		}
		return from + start, from + start + len(p.source)
	}
	start, end, err := m.regexp(p).FindString(text, from)
	m.check(err)
	return start, end
}

func (m *machine) findGroups(p *pattern, text string, from int) []int {
	groups, err := m.regexp(p).SubmatchString(text, from)
	m.check(err)
	return groups
}

func (m *machine) findNonEmpty(p *pattern, text string, from int) (start, end int) {
	for from < len(text) {
		if start, end = m.find(p, text, from); start < 0 || end > start {
			return start, end
		}
		from = m.skipCharacters(text, end, 1)
	}
	return -1, -1
}

// matches yields the bounds of each match, and of its groups if asked. An empty match cannot touch the one before.
func (m *machine) matches(p *pattern, text string, withGroups bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for from, previousEnd := 0, -1; from <= len(text); {
			groups := m.bounds[:]
			if withGroups {
				groups = m.findGroups(p, text, from)
			} else {
				groups[0], groups[1] = m.find(p, text, from)
			}
			if groups == nil || groups[0] < 0 || groups[1] > previousEnd && !yield(groups) {
				return
			}
			if from, previousEnd = groups[1], groups[1]; groups[0] == from {
				from = max(m.skipCharacters(text, from, 1), from+1)
			}
			m.checkpoint()
		}
	}
}

// substitution is a call of sub, gsub or gensub.
type substitution struct {
	pattern     *pattern
	replacement string
	// only is the one match to replace, counted from 1, or 0 for all.
	only int
	// general reads the replacement as gensub does.
	general bool
}

func (m *machine) substitute(s substitution, subject string) (result string, replaced int) {
	start, copied, seen := len(m.buffer), 0, 0
	literal := strings.IndexByte(s.replacement, '&') < 0 && strings.IndexByte(s.replacement, '\\') < 0
	for groups := range m.matches(s.pattern, subject, s.general && !literal) {
		if seen++; seen < s.only {
			continue
		}
		m.buffer = m.grow(m.buffer, subject[copied:groups[0]])
		if copied, replaced = groups[1], replaced+1; literal {
			m.buffer = m.grow(m.buffer, s.replacement)
		} else {
			m.expand(s, subject, groups)
		}
		if s.only > 0 {
			break
		}
	}
	if replaced == 0 {
		return subject, 0
	}
	m.buffer = m.grow(m.buffer, subject[copied:])
	return m.takeBuffer(start), replaced
}

// expand puts the replacement for one match into the buffer.
func (m *machine) expand(s substitution, subject string, groups []int) {
	for rest := s.replacement; rest != ""; {
		piece, length := rest[:1], 1
		switch {
		case rest[0] == '&':
			piece = subject[groups[0]:groups[1]]
		case rest[0] != '\\' || len(rest) == 1:
		case s.general && rest[1]-'0' <= 9:
			piece, length = "", 2
			if i := 2 * int(rest[1]-'0'); i < len(groups) && groups[i] >= 0 {
				piece = subject[groups[i]:groups[i+1]]
			}
		case s.general || rest[1] == '&' || strings.HasPrefix(rest, `\\&`):
			piece, length = rest[1:2], 2
		case strings.HasPrefix(rest, `\\\&`) || strings.HasPrefix(rest, `\\\\`):
			piece, length = rest[2:4], 4
		}
		m.buffer, rest = m.grow(m.buffer, piece), rest[length:]
	}
}

// match is the function of that name. captures may be nil.
func (m *machine) match(p *pattern, subject string, captures *array) float64 {
	var whole span
	if captures == nil {
		whole.start, whole.end = m.find(p, subject, 0)
	} else {
		whole = m.capture(p, subject, captures)
	}
	position, length := 0.0, -1.0
	if whole.start >= 0 {
		position, length = m.measure(subject, whole)
	}
	m.rstart.value, m.rlength.value = number(position), number(length)
	return position
}

func (m *machine) measure(subject string, part span) (position, length float64) {
	return float64(m.countCharacters(subject[:part.start]) + 1), float64(m.countCharacters(part.of(subject)))
}

func (m *machine) capture(p *pattern, subject string, captures *array) (whole span) {
	captures.reset(0)
	groups := m.findGroups(p, subject, 0)
	if groups == nil {
		return span{-1, -1}
	}
	for i := range len(groups) / 2 {
		if group := (span{groups[2*i], groups[2*i+1]}); group.start >= 0 {
			prefix := strconv.Itoa(i) + m.toText(m.subsep.value)
			position, length := m.measure(subject, group)
			m.element(captures, key{index: i}).value = input(group.of(subject))
			m.element(captures, textKey(prefix+"start")).value = number(position)
			m.element(captures, textKey(prefix+"length")).value = number(length)
		}
	}
	return span{groups[0], groups[1]}
}
