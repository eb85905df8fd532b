package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// escape reads what follows a backslash outside brackets.
func (p *perlParser) escape(start int) *node {
	if n := p.assertionEscape(); n != nil {
		return n
	}
	if n := p.perlEscape(start); n != nil {
		return n
	}
	if set := p.classEscape(start); set != nil {
		return p.oneOf(set)
	}
	return p.character(start, p.charEscape(start))
}

func (p *perlParser) assertionEscape() *node {
	var kind assertion
	switch {
	case p.accept("A"):
		return p.textStart()
	case p.accept("z"):
		return p.textEnd()
	case p.rust() && (p.accept("<") || p.accept("b{start}")):
		kind = atWordStart
	case p.rust() && (p.accept(">") || p.accept("b{end}")):
		kind = atWordEnd
	case p.rust() && p.accept("b{start-half}"):
		kind = atNoWordBefore
	case p.rust() && p.accept("b{end-half}"):
		kind = atNoWordAfter
	case p.accept("b"):
		kind = atWordBoundary
	case p.accept("B"):
		kind = atNoWordBoundary
	default:
		return nil
	}
	p.chooseWords(p.flags.unicode)
	return asserting(kind)
}

// perlEscape reads the escapes that Rust lacks, or returns nil.
func (p *perlParser) perlEscape(start int) *node {
	switch {
	case p.rust():
		return nil
	case p.accept("K"):
		return &node{kind: nodeKeep}
	case p.accept("G"):
		return &node{kind: nodeResume}
	case p.accept("N"):
		return p.dot(false)
	case p.accept("Z"):
		return wrap(nodeAhead, concat(repeat(p.literal('\n'), 0, 1), p.textEnd()))
	case p.accept("R"):
		return alternate(concat(p.literal('\r'), p.literal('\n')), p.oneOf(p.class(isVerticalSpace, false)))
	case p.accept("k"), p.accept("g"):
		return p.bracedBackref(start)
	case p.sees("0"):
		return nil
	}
	if index := p.number(10, 5); index > 0 && (index < 10 || index <= p.groups-p.firstGroup) {
		return p.backref(start, index, "")
	}
	p.pos = start + 1
	return nil
}

// bracedBackref reads the rest of \g1, \g{-1}, \g{name} or \k<name>.
func (p *perlParser) bracedBackref(start int) *node {
	closer, name := "", ""
	switch named := p.pattern[start+1] == 'k'; {
	case p.accept("{"):
		closer = "}"
	case named && p.accept("<"):
		closer = ">"
	case named && p.accept("'"):
		closer = "'"
	}
	index, numbered := p.groupNumber()
	if !numbered {
		name = p.name()
	}
	if !p.accept(closer) {
		return p.fail(start, "syntax error in subpattern name (missing terminator?)")
	}
	return p.backref(start, index, name)
}

// classEscape reads \d, \pL and the like, or returns nil.
func (p *perlParser) classEscape(start int) *charSet {
	if !p.more() {
		return nil
	}
	letter := rune(p.rest()[0])
	if test := p.shorthand(letter); test != nil {
		p.pos++
		return p.class(test, unicode.IsUpper(letter))
	}
	if !p.accept("p") && !p.accept("P") {
		return nil
	}
	name := ""
	if p.accept("{") {
		name, _ = p.until("}")
	} else if p.more() {
		name = string(p.next())
	}
	name, negated := strings.CutPrefix(name, "^")
	set := &charSet{}
	if test := unicodeClass(name); test != nil {
		set.addClass(withExtensions(test, name, !p.rust()), true)
	} else {
		p.refuse(start, `unknown property after \P or \p`, "Unicode property not found")
	}
	if p.rust() && p.flags.fold {
		set.fold()
	}
	if negated != (letter == 'P') {
		set.negate(false)
	}
	return set
}

// charEscape reads an escape that stands for one character.
func (p *perlParser) charEscape(start int) rune {
	if !p.more() {
		p.refuse(start, `\ at end of pattern`, "incomplete escape sequence, reached end of pattern prematurely")
		return 0
	}
	letter := p.next()
	if r, ok := controlEscape(letter); ok {
		return r
	}
	switch {
	case letter == 'x':
		return p.codePoint(start, 16, 2)
	case letter == 'u' && p.rust():
		return p.codePoint(start, 16, 4)
	case letter == 'U' && p.rust():
		return p.codePoint(start, 16, 8)
	case isDigit(letter) && p.rust():
		p.fail(start, "backreferences are not supported")
	case p.rust():
		if digitValue(letter) < 36 || letter >= utf8.RuneSelf {
			p.fail(start, "unrecognized escape sequence")
		}
	case digitValue(letter) < 8:
		p.pos--
		return p.codePoint(start, 8, 3)
	case letter == 'o':
		return p.codePoint(start, 8, 0)
	case letter == 'e':
		return 0x1B
	case letter == 'b':
		return '\b'
	case letter == 'c' && p.more():
		return unicode.ToUpper(p.next()) ^ 0x40
	case strings.ContainsRune("FLlUu", letter):
		p.fail(start, `PCRE2 does not support \F, \L, \l, \N{name}, \U, or \u`)
	case !isDigit(letter) && digitValue(letter) < 36:
		p.fail(start, `unrecognized character follows \`)
	}
	return letter
}

// codePoint reads up to so many digits, or any number of them in braces.
func (p *perlParser) codePoint(start, base, digits int) rune {
	first := p.pos
	braced := p.accept("{")
	if braced {
		digits = 8
	}
	value := max(p.number(base, digits), 0)
	switch {
	case braced && !p.accept("}"), p.rust() && !braced && p.pos-first < digits:
		p.refuse(p.pos, `non-hex character in \x{} (closing brace missing?)`, "invalid hexadecimal digit")
	case value > unicode.MaxRune:
		p.refuse(start, `character code point value in \x{} or \o{} is too large`, "hexadecimal literal is not a Unicode scalar value")
	case p.rawBytes() && value <= 0xFF:
		return byteChar(value)
	default:
		return rune(value)
	}
	return 0
}

// bracket reads a class after its [. Rust's may nest, and join with && -- and ~~.
func (p *perlParser) bracket(start int) *charSet {
	if !p.rust() && p.sees(":") && p.seesNamedClass(start) {
		p.fail(start, "POSIX named classes are supported only within a class")
	}
	negated := p.accept("^")
	set := p.bracketUnion(true)
	for p.seesSetOperator() {
		operator := p.rest()[0]
		p.pos += 2
		left, right := p.finish(set, false), p.finish(p.bracketUnion(false), false)
		set = &charSet{}
		set.addClass(func(r rune) bool {
			if operator == '~' {
				return left.has(r) != right.has(r)
			}
			return left.has(r) && right.has(r) == (operator == '&')
		}, true)
	}
	if !p.accept("]") {
		p.pos = start + 1
		p.refuse(start, "missing terminating ] for character class", "unclosed character class")
	}
	return p.finish(set, negated)
}

func (p *perlParser) seesSetOperator() bool {
	return p.rust() && (p.sees("&&") || p.sees("--") || p.sees("~~"))
}

func (p *perlParser) seesNamedClass(at int) bool {
	text, opened := strings.CutPrefix(p.pattern[at:], "[:")
	return opened && strings.HasPrefix(strings.TrimLeft(text, "^abcdefghijklmnopqrstuvwxyz"), ":]")
}

func (p *perlParser) bracketUnion(first bool) *charSet {
	set := &charSet{}
	for ; p.more() && (first || !p.sees("]") && !p.seesSetOperator()); first = false {
		start := p.pos
		lo, class := p.bracketItem()
		hi := lo
		if p.sees("-") && !p.sees("-]") && !p.seesSetOperator() && len(p.rest()) > 1 {
			p.pos++
			var last *charSet
			if hi, last = p.bracketItem(); class != nil || last != nil {
				p.refuse(start, "invalid range in character class", "invalid range boundary, must be a literal")
			} else if hi < lo {
				p.refuse(start, "range out of order in character class", "invalid character class range, the start must be <= the end")
			}
		}
		if class != nil {
			set.addSet(class)
			continue
		}
		p.noteLiteral(lo)
		set.addRange(lo, hi)
	}
	return set
}

// bracketItem reads one character, or one class.
func (p *perlParser) bracketItem() (r rune, class *charSet) {
	start := p.pos
	switch {
	case p.seesNamedClass(start):
		return 0, p.namedClass()
	case p.rust() && p.accept("["):
		return 0, p.nested(func() *node { return &node{set: p.bracket(start)} }).set
	case p.accept(`\`):
		if class = p.classEscape(start); class != nil {
			return 0, class
		}
		return p.charEscape(start), nil
	}
	return p.next(), nil
}

func (p *perlParser) namedClass() *charSet {
	start := p.pos
	p.accept("[:")
	negated := p.accept("^")
	name, _ := p.until(":]")
	test, set := posixClass(name), &charSet{}
	switch {
	case name == "word":
		test = isGNUWord
	case name == "ascii":
		test = unicodeClass(name)
	case test == nil:
		p.fail(start, "unknown POSIX class name")
		return set
	}
	set.addClass(test, p.flags.unicode && !p.rust())
	return p.finish(set, negated)
}
