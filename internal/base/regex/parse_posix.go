package regex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const unmatchedBracket = "Unmatched [, [^, [:, [., or [="

// posixParser reads Basic, Extended, Awk and Emacs, with glibc's messages.
type posixParser struct {
	*parser
	// referable is the groups that a back-reference may name here.
	referable []int
}

func (p *posixParser) extended() bool {
	return p.options.Syntax == Extended || p.options.Syntax == Awk
}

func (p *posixParser) lenient() bool { return p.options.Lenient || p.options.Syntax == Awk }

// operator spells an operator, given with its backslash, for the dialect.
func (p *posixParser) operator(escaped string) string {
	if p.extended() || p.options.Syntax == Emacs && (escaped == `\+` || escaped == `\?`) {
		return escaped[1:]
	}
	return escaped
}

func (p *posixParser) alternation() *node {
	var branches []*node
	// A branch cannot refer to the groups of its siblings, so they are set aside until the last has ended.
	var aside []int
	outer := len(p.referable)
	for more := true; more; more = p.accept(p.operator(`\|`)) {
		branches = append(branches, p.branch())
		aside = append(aside, p.referable[outer:]...)
		p.referable = p.referable[:outer]
	}
	p.referable = append(p.referable, aside...)
	return alternate(branches...)
}

func (p *posixParser) atBranchEnd() bool {
	return !p.more() || p.sees(p.operator(`\|`)) || p.depth > 0 && p.sees(p.operator(`\)`))
}

func (p *posixParser) branch() *node {
	var parts []*node
	for !p.atBranchEnd() {
		part := p.atom(len(parts) == 0)
		if part.kind != nodeAssert || p.options.Lenient && p.extended() {
			part = p.repeats(part)
		}
		parts = append(parts, part)
	}
	return concat(parts...)
}

func (p *posixParser) repeats(part *node) *node {
	for range maxDepth {
		least, most, ok := p.quantifier()
		if !ok {
			return part
		}
		part = repeat(part, least, most)
	}
	return p.fail(p.pos, tooBig)
}

func (p *posixParser) quantifier() (least, most int, ok bool) {
	switch {
	case p.accept("*"):
		return 0, unbounded, true
	case p.accept(p.operator(`\+`)):
		return 1, unbounded, true
	case p.accept(p.operator(`\?`)):
		return 0, 1, true
	case p.options.Syntax != Emacs && p.sees(p.operator(`\{`)):
		return p.interval()
	}
	return 0, 0, false
}

func (p *posixParser) interval() (least, most int, ok bool) {
	start, closer := p.pos, p.operator(`\}`)
	p.accept(p.operator(`\{`))
	least, most, ok = p.counts()
	closed := p.accept(closer)
	switch {
	case !closed && p.lenient() && p.extended():
		p.pos = start
	case !closed && !strings.Contains(p.rest(), closer):
		p.fail(start, `Unmatched \{`)
	case !closed || !ok || most != unbounded && most < least:
		p.fail(start, `Invalid content of \{\}`)
	case max(least, most) > maxCount:
		p.fail(start, tooBig)
	default:
		return least, most, true
	}
	return 0, 0, false
}

func (p *posixParser) atom(first bool) *node {
	start := p.pos
	if stray := p.strayQuantifier(); stray != nil {
		return stray
	}
	switch {
	case p.accept(p.operator(`\(`)):
		return p.group(start)
	case !p.extended() && p.accept(`\)`), p.options.Escapes && p.extended() && p.accept(")"):
		return p.fail(start, `Unmatched ) or \)`)
	}
	switch r := p.next(); {
	case r == '.':
		return p.dot(p.flags.dotAll)
	case r == '[':
		return p.bracket(start)
	case r == '^' && (first || p.extended()):
		return p.lineStart()
	case r == '$' && (p.extended() || p.atBranchEnd()):
		return p.lineEnd()
	case r == '\\':
		return p.escape(start)
	default:
		return p.literal(r)
	}
}

// strayQuantifier handles a quantifier with nothing to repeat. It returns nil if
// there is none, or if the dialect reads it as a literal.
func (p *posixParser) strayQuantifier() *node {
	start := p.pos
	switch {
	case p.options.Syntax == Basic && p.options.Escapes && p.sees(`\{`):
	case p.options.Syntax != Extended || !strings.ContainsAny(p.rest()[:1], "*+?{"):
		return nil
	case p.options.Lenient:
		if _, _, ok := p.quantifier(); !ok && p.more() {
			return nil
		}
		name := strings.Replace(p.pattern[start:start+1], "{", "{...}", 1)
		p.warnings = append(p.warnings, name+" at start of expression")
		return concat()
	}
	return p.fail(start, "Invalid preceding regular expression")
}

func (p *posixParser) group(start int) *node {
	group := p.capture(p.alternation)
	if !p.accept(p.operator(`\)`)) {
		return p.fail(start, `Unmatched ( or \(`)
	}
	p.referable = append(p.referable, group.index)
	return group
}

func (p *posixParser) escape(start int) *node {
	if !p.more() {
		return p.fail(start, "Trailing backslash")
	}
	if r, ok := p.charEscape(); ok {
		return p.literal(r)
	}
	r := p.next()
	switch {
	case '1' <= r && r <= '9' && p.options.Syntax != Awk:
		index := p.firstGroup + digitValue(r)
		if !slices.Contains(p.referable, index) {
			return p.fail(start, "Invalid back reference")
		}
		return &node{kind: nodeBackref, index: index, folded: p.flags.fold}
	case r == 'w' || r == 'W':
		return p.oneOf(p.class(p.isWord, r == 'W'))
	case r == 's' || r == 'S':
		return p.oneOf(p.class(isSpace, r == 'S'))
	case r == 'b', r == 'y' && p.options.Syntax == Awk:
		return asserting(atWordBoundary)
	case r == 'B':
		return asserting(atNoWordBoundary)
	case r == '<':
		return asserting(atWordStart)
	case r == '>':
		return asserting(atWordEnd)
	case r == '`':
		return p.textStart()
	case r == '\'':
		return p.textEnd()
	}
	return p.literal(r)
}

// charEscape consumes what follows a backslash if sed or awk reads it as a
// character. Escaped bytes that spell a UTF-8 sequence are one character.
func (p *posixParser) charEscape() (rune, bool) {
	r, ok := p.byteEscape()
	if !ok || r < rawByte || p.options.Bytes {
		return r, ok
	}
	after, sequence := p.pos, appendChar(nil, r)
	for !utf8.FullRune(sequence) && p.accept(`\`) {
		next, _ := p.byteEscape()
		sequence = appendChar(sequence, next)
	}
	if whole, size := utf8.DecodeRune(sequence); size > 1 {
		return whole, true
	}
	p.pos = after
	return r, true
}

func (p *posixParser) byteEscape() (rune, bool) {
	awk := p.options.Syntax == Awk
	if !awk && !p.options.Escapes || !p.more() {
		return 0, false
	}
	start, value := p.pos, -1
	letter := p.next()
	if r, ok := controlEscape(letter); ok {
		return r, true
	}
	switch {
	case letter == 'x':
		value = p.number(16, 2)
	case awk && letter == 'b':
		value = '\b'
	case awk:
		p.pos = start
		value = p.number(8, 3)
	case letter == 'o':
		value = p.number(8, 3)
	case letter == 'd':
		value = p.number(10, 3)
	case letter == 'c' && p.more():
		value = int(unicode.ToUpper(p.next()) ^ 0x40)
	}
	if value < 0 {
		p.pos = start
		return 0, false
	}
	return byteChar(value), true
}

func (p *posixParser) bracket(start int) *node {
	set, negated := &charSet{}, p.accept("^")
	if !p.more() {
		return p.fail(start, "Invalid regular expression")
	}
	first := p.pos
	for p.pos == first || !p.accept("]") {
		if !p.more() {
			return p.fail(start, unmatchedBracket)
		}
		p.bracketItem(set)
	}
	body := p.pattern[first : p.pos-1]
	strict := p.options.Lenient || p.options.Escapes
	if strict && body[0] == ':' && body[len(body)-1] == ':' && strings.Trim(body, ":") != "" && !strings.ContainsAny(body, "-[") {
		return p.fail(start, "character class syntax is [[:space:]], not [:space:]")
	}
	if negated && p.options.Multiline {
		set.ascii.add('\n')
	}
	return p.oneOf(p.finish(set, negated))
}

func (p *posixParser) seesRange() bool { return p.sees("-") && !p.sees("-]") && len(p.rest()) > 1 }

func (p *posixParser) bracketItem(set *charSet) {
	start := p.pos
	if p.options.Syntax != Emacs && p.accept("[:") {
		p.namedClass(set, start)
	} else {
		lo := p.bracketChar()
		hi := lo
		if p.seesRange() {
			p.pos++
			lo, hi = p.rangeEnd(lo), p.rangeEnd(p.bracketChar())
			if hi < lo && p.options.Syntax != Emacs {
				p.fail(start, "Invalid range end")
			}
		}
		set.addRange(lo, hi)
	}
	if p.seesRange() {
		p.fail(start, "Invalid range end")
	}
}

// rangeEnd takes a lone byte for the character of that number, so that [\x80-\xff] holds é, as in GNU's tools.
func (p *posixParser) rangeEnd(r rune) rune {
	if r >= rawByte && !p.options.Bytes {
		return r - rawByte
	}
	return r
}

func (p *posixParser) namedClass(set *charSet, start int) {
	name, closed := p.until(":]")
	if p.flags.fold && (name == "upper" || name == "lower") {
		name = "alpha"
	}
	switch test := posixClass(name); {
	case !closed:
		p.fail(start, unmatchedBracket)
	case test == nil:
		p.fail(start, "Invalid character class name")
	default:
		set.addClass(test, p.flags.unicode)
	}
}

func (p *posixParser) bracketChar() rune {
	start := p.pos
	switch {
	case p.accept("[."), p.accept("[="):
		name, closed := p.until(p.pattern[start+1:p.pos] + "]")
		if closed && len(name) == 1 {
			return rune(name[0])
		}
		if !closed {
			p.fail(start, unmatchedBracket)
		}
		p.fail(start, "Invalid collation character")
		return 0
	case p.accept(`\`):
		if r, ok := p.charEscape(); ok {
			return r
		}
		if (p.options.Syntax != Awk || !p.more()) && (!p.options.Escapes || !p.sees(`\`)) {
			return '\\'
		}
	}
	return p.next()
}
