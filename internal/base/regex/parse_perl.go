package regex

import (
	"strings"
	"unicode"
)

// perlParser reads Perl and Rust. Where they refuse the same thing, it has a
// message for each.
type perlParser struct {
	*parser
	quoting  bool // between \Q and \E
	backrefs []namedBackref
}

// namedBackref is checked once every group is known.
type namedBackref struct {
	node  *node
	name  string
	start int
}

func (p *perlParser) rust() bool { return p.options.Syntax == Rust }

func (p *perlParser) refuse(start int, perl, rust string) *node {
	if p.rust() {
		return p.fail(start, rust)
	}
	return p.fail(start, perl)
}

func (p *perlParser) parse() *node {
	for _, verb := range []string{"(*UTF8)", "(*UTF)", "(*UCP)"} {
		if !p.rust() && p.accept(verb) && verb == "(*UCP)" {
			p.flags.unicode = true
			p.chooseWords(true)
		}
	}
	root := p.alternation()
	if start := p.pos; p.accept(")") {
		return p.refuse(start, "unmatched closing parenthesis", "unopened group")
	}
	for _, ref := range p.backrefs {
		if ref.name != "" {
			ref.node.index = p.names[ref.name]
		}
		if ref.node.index <= p.firstGroup || ref.node.index > p.groups {
			return p.fail(ref.start, "reference to non-existent subpattern")
		}
	}
	return root
}

func (p *perlParser) alternation() *node {
	branches := []*node{p.branch()}
	for p.accept("|") {
		branches = append(branches, p.branch())
	}
	return alternate(branches...)
}

func (p *perlParser) branch() *node {
	var parts []*node
	for p.skipIgnored(); p.more() && (p.quoting || !p.sees("|") && !p.sees(")")); p.skipIgnored() {
		if part := p.atom(); part != nil {
			parts = append(parts, p.repeats(part))
		}
	}
	return concat(parts...)
}

// skipIgnored passes over \Q, \E, comments and the spaces of (?x).
func (p *perlParser) skipIgnored() {
	for p.more() {
		switch {
		case !p.rust() && p.accept(`\E`):
			p.quoting = false
		case p.quoting:
			return
		case !p.rust() && p.accept(`\Q`):
			p.quoting = true
		case !p.rust() && p.accept("(?#"):
			if _, closed := p.until(")"); !closed {
				p.fail(p.pos, "missing ) after (?# comment")
			}
		case p.flags.spaced && p.accept("#"):
			if _, closed := p.until("\n"); !closed {
				p.pos = len(p.pattern)
			}
		case p.flags.spaced && strings.ContainsAny(p.rest()[:1], " \t\n\v\f\r"):
			p.pos++
		default:
			return
		}
	}
}

func (p *perlParser) repeats(part *node) *node {
	for range maxDepth {
		if p.skipIgnored(); p.quoting {
			return part
		}
		least, most, ok := p.quantifier()
		if !ok {
			return part
		}
		part = repeat(part, least, most)
		part.lazy = p.accept("?") != p.flags.ungreedy
		if !p.rust() {
			if !part.lazy && p.accept("+") {
				return wrap(nodeAtomic, part)
			}
			return part
		}
	}
	return p.fail(p.pos, tooBig)
}

func (p *perlParser) quantifier() (least, most int, ok bool) {
	switch {
	case p.accept("*"):
		return 0, unbounded, true
	case p.accept("+"):
		return 1, unbounded, true
	case p.accept("?"):
		return 0, 1, true
	case p.sees("{"):
		return p.interval()
	}
	return 0, 0, false
}

func (p *perlParser) interval() (least, most int, ok bool) {
	start := p.pos
	p.pos++
	counted := p.more() && isDigit(rune(p.rest()[0]))
	least, most, _ = p.counts()
	closed := counted && p.accept("}")
	switch {
	case !closed && !p.rust():
		p.pos = start
	case !counted && len(p.pattern) > start+1:
		p.pos = start + 1
		p.fail(p.pos, "repetition quantifier expects a valid decimal")
	case !closed:
		p.fail(start, "unclosed counted repetition")
	case most != unbounded && most < least:
		p.refuse(start, "numbers out of order in {} quantifier", "invalid repetition count range, the start must be <= the end")
	case max(least, most) > 2*maxCount+1:
		p.refuse(start, "number too big in {} quantifier", tooBig)
	default:
		return least, most, true
	}
	return 0, 0, false
}

// atom returns nil for a group that only sets flags.
func (p *perlParser) atom() *node {
	start := p.pos
	if p.quoting {
		return p.literal(p.next())
	}
	if p.rust() && p.accept("{") {
		return p.fail(start, "repetition operator missing expression")
	}
	if _, _, ok := p.quantifier(); ok || !p.more() {
		return p.refuse(start, "quantifier does not follow a repeatable item", "repetition operator missing expression")
	}
	switch r := p.next(); r {
	case '(':
		return p.group(start)
	case '[':
		return p.oneOf(p.bracket(start))
	case '.':
		return p.dot(p.flags.dotAll)
	case '^':
		return p.lineStart()
	case '$':
		return p.lineEnd()
	case '\\':
		return p.escape(start)
	default:
		return p.character(start, r)
	}
}

// character makes a literal, but refuses a line terminator as ripgrep does.
func (p *perlParser) character(start int, r rune) *node {
	if p.rust() && p.options.Lines && r == '\n' {
		return p.fail(start, NewlineRefused)
	}
	return p.literal(r)
}

// NewlineRefused is the message for a Rust pattern that asks for a newline within a line.
const NewlineRefused = `the literal "\n" is not allowed in a regex`

func (p *perlParser) group(start int) *node {
	outer := p.flags
	group, scoped := p.groupBody(start)
	if !p.accept(")") {
		p.pos = start + 1
		return p.refuse(start, "missing closing parenthesis", "unclosed group")
	}
	if scoped {
		p.flags = outer
	}
	return group
}

// groupBody reads up to the closing parenthesis, where flags end if scoped.
func (p *perlParser) groupBody(start int) (body *node, scoped bool) {
	switch {
	case !p.rust() && p.accept("*SKIP"):
		return &node{kind: nodeSkip}, true
	case !p.rust() && (p.accept("*FAIL") || p.accept("*F")):
		return alternate(), true
	case !p.accept("?"):
		return p.capture(p.alternation), true
	case p.accept("="), p.accept("!"):
		return p.lookAround(start, nodeAhead), true
	case p.accept("<="), p.accept("<!"):
		return p.lookAround(start, nodeBehind), true
	case p.accept("P<"), p.accept("<"):
		return p.namedGroup(">"), true
	case p.rust():
	case p.accept("'"):
		return p.namedGroup("'"), true
	case p.accept(">"):
		return wrap(nodeAtomic, p.nested(p.alternation)), true
	case p.accept("P="):
		return p.backref(start, 0, p.name()), true
	case p.sees("("), p.sees("|"):
		return p.fail(start, "conditional groups and branch resets are not supported"), true
	default:
		if call := p.call(start); call != nil {
			return call, true
		}
	}
	if p.setFlags(); p.accept(":") {
		return p.nested(p.alternation), true
	}
	return nil, false
}

// call reads the rest of (?R), (?1), (?-1) or (?&name), or returns nil.
func (p *perlParser) call(start int) (call *node) {
	switch before := p.pos; {
	case p.accept("R"), p.accept("0"):
		return &node{kind: nodeCall}
	case p.accept("&"), p.accept("P>"):
		call = p.backref(start, 0, p.name())
	default:
		index, ok := p.groupNumber()
		if !ok {
			p.pos = before
			return nil
		}
		call = p.backref(start, index, "")
	}
	call.kind = nodeCall
	return call
}

// groupNumber reads a group's number, which after a minus counts back from here.
func (p *perlParser) groupNumber() (index int, ok bool) {
	relative := p.accept("-")
	if index = p.number(10, 5); relative && index >= 0 {
		return p.groups - p.firstGroup + 1 - index, true
	}
	return index, index >= 0
}

func (p *perlParser) lookAround(start int, kind nodeKind) *node {
	if p.rust() {
		return p.fail(start, "look-around, including look-ahead and look-behind, is not supported")
	}
	negated := p.pattern[p.pos-1] == '!'
	look := wrap(kind, p.nested(p.alternation))
	look.negated = negated
	branches := look.subs
	if branches[0].kind == nodeAlternate {
		branches = branches[0].subs
	}
	for _, branch := range branches {
		if least, most := branch.width(); kind == nodeBehind && least != most {
			return p.fail(start, "lookbehind assertion is not fixed length")
		}
	}
	return look
}

func (p *perlParser) name() string {
	start := p.pos
	for p.more() && isASCIIWord(rune(p.rest()[0])) {
		p.pos++
	}
	if p.pos == start {
		p.refuse(start, "subpattern name expected", "invalid capture group character")
	}
	return p.pattern[start:p.pos]
}

func (p *perlParser) namedGroup(closer string) *node {
	start := p.pos
	name := p.name()
	if p.names[name] > p.firstGroup {
		return p.refuse(start, "two named subpatterns have the same name (PCRE2_DUPNAMES not set)", "duplicate capture group name")
	}
	if !p.accept(closer) {
		return p.refuse(p.pos, "syntax error in subpattern name (missing terminator?)", "invalid capture group character")
	}
	if p.names == nil {
		p.names = map[string]int{}
	}
	p.names[name] = p.groups + 1
	return p.capture(p.alternation)
}

func (p *perlParser) setFlags() {
	for on := true; p.more() && !p.sees(":") && !p.sees(")"); {
		start := p.pos
		switch flag := p.next(); {
		case flag == '-':
			on = false
		case flag == 'i':
			p.flags.fold = on
		case flag == 'm':
			p.flags.multiline = on
		case flag == 's':
			p.flags.dotAll = on
		case flag == 'x':
			p.flags.spaced = on
		case flag == 'U':
			p.flags.ungreedy = on
		case flag == 'u' && p.rust():
			p.flags.unicode = on && !p.options.Bytes
		default:
			p.refuse(start, "unrecognized character after (? or (?-", "unrecognized flag")
		}
	}
}

func (p *perlParser) backref(start, index int, name string) *node {
	ref := &node{kind: nodeBackref, index: p.firstGroup + index, folded: p.flags.fold}
	p.backrefs = append(p.backrefs, namedBackref{ref, name, start})
	return ref
}

// shorthand returns the test for \d, \s, \w, \h or \v, given in either case.
func (p *perlParser) shorthand(letter rune) func(rune) bool {
	switch unicode.ToLower(letter) {
	case 'd':
		return unicode.IsDigit
	case 's':
		return unicode.IsSpace
	case 'w':
		return isUnicodeWord
	case 'h':
		if !p.rust() {
			return func(r rune) bool { return r == '\t' || unicode.Is(unicode.Zs, r) }
		}
	case 'v':
		if !p.rust() {
			return isVerticalSpace
		}
	}
	return nil
}

func isVerticalSpace(r rune) bool { return strings.ContainsRune("\n\v\f\r\u0085\u2028\u2029", r) }
