package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on a pattern.
const (
	maxProgram = 4 << 20 // instructions, and bytes of pattern
	maxCount   = 32767   // of an interval, as RE_DUP_MAX
	maxDepth   = 1000    // of nested groups and repeats
)

const tooBig = "Regular expression too big"

// tree is a parsed pattern.
type tree struct {
	root     *node
	options  Options
	groups   int
	names    map[string]int
	warnings []string
	sets     []*charSet
	isWord   func(rune) bool
}

// parser holds what all dialects share. The first fault ends the input, so that
// the descent unwinds without a check at each step.
type parser struct {
	tree
	pattern string
	pos     int
	depth   int
	err     *Error
	flags   flags
	// firstGroup is the number of groups in the patterns before this one.
	firstGroup             int
	literals               map[literalKey]*node
	sawLiteral, sawCapital bool
	// sawLoneByte says that a literal is a byte which is no character.
	sawLoneByte bool
}

// flags are the modes that (?imsxUu) can change within a pattern.
type flags struct{ fold, multiline, dotAll, spaced, ungreedy, unicode bool }

type literalKey struct {
	char rune
	fold bool
}

func parse(patterns []string, options Options) (*tree, error) {
	p := &parser{tree: tree{options: options}, literals: map[literalKey]*node{}}
	p.chooseWords(p.startFlags().unicode)
	branches := make([]*node, len(patterns))
	size := 0
	for i, pattern := range patterns {
		if size += len(pattern); size > maxProgram {
			return nil, &Error{Message: tooBig}
		}
		if branches[i] = p.parseOne(pattern); p.err != nil {
			return nil, p.err
		}
	}
	if options.SmartCase && !options.IgnoreCase && p.sawLiteral && !p.sawCapital {
		options.IgnoreCase = true
		return parse(patterns, options)
	}
	p.root = alternate(branches...)
	p.flags = p.startFlags()
	switch {
	case options.Whole:
		p.root = concat(p.lineStart(), p.root, p.lineEnd())
	case options.Word:
		p.root = concat(asserting(atNoWordBefore), p.root, asserting(atNoWordAfter))
	}
	if p.sawLoneByte && !options.Bytes && !options.perlLike() {
		return withLoneBytes(&p.tree), nil
	}
	return &p.tree, nil
}

func (p *parser) startFlags() flags {
	o := p.options
	return flags{
		fold:      o.IgnoreCase,
		multiline: o.Multiline || o.Lines,
		dotAll:    o.DotAll || !o.perlLike() && !o.Multiline,
		unicode:   !o.Bytes && (o.Syntax != Perl || o.UnicodeClasses),
	}
}

func (p *parser) chooseWords(wide bool) {
	switch {
	case !wide:
		p.isWord = isASCIIWord
	case p.options.perlLike():
		p.isWord = isUnicodeWord
	default:
		p.isWord = isGNUWord
	}
}

func (p *parser) parseOne(pattern string) *node {
	p.pattern, p.pos, p.firstGroup, p.flags = pattern, 0, p.groups, p.startFlags()
	switch {
	case p.options.Syntax == Fixed:
		chars := make([]*node, 0, len(pattern))
		for p.more() {
			chars = append(chars, p.literal(p.next()))
		}
		return concat(chars...)
	case p.options.perlLike():
		return (&perlParser{parser: p}).parse()
	}
	return (&posixParser{parser: p}).alternation()
}

// fail records a fault in the text from start to the current position.
func (p *parser) fail(start int, message string) *node {
	if p.err == nil {
		p.err = &Error{Message: message, Pattern: p.pattern, Start: start, End: max(p.pos, start+1)}
	}
	p.pos = len(p.pattern)
	return concat()
}

func (p *parser) more() bool            { return p.pos < len(p.pattern) }
func (p *parser) rest() string          { return p.pattern[p.pos:] }
func (p *parser) sees(text string) bool { return strings.HasPrefix(p.rest(), text) }

func (p *parser) accept(text string) bool {
	seen := p.sees(text)
	if seen {
		p.pos += len(text)
	}
	return seen
}

// next consumes one character. There must be one.
func (p *parser) next() rune {
	r, size := decode(readOnly(p.rest()), p.options.Bytes)
	p.pos += size
	return r
}

// until consumes the text up to and including closer, and returns it without.
func (p *parser) until(closer string) (string, bool) {
	text, _, found := strings.Cut(p.rest(), closer)
	if found {
		p.pos += len(text) + len(closer)
	}
	return text, found
}

// number consumes up to limit digits. It returns -1 if there are none.
func (p *parser) number(base, limit int) int {
	value := -1
	for ; limit > 0 && p.more() && digitValue(rune(p.pattern[p.pos])) < base; limit-- {
		value = min(max(value, 0)*base+digitValue(p.next()), 1<<24)
	}
	return value
}

// counts consumes "n", "n,", ",m" or "n,m". It fails if it sees none of them.
func (p *parser) counts() (least, most int, ok bool) {
	least = p.number(10, maxProgram)
	if !p.accept(",") {
		return least, least, least >= 0
	}
	return max(least, 0), p.number(10, maxProgram), true
}

// nested parses a part one level down.
func (p *parser) nested(part func() *node) *node {
	if p.depth++; p.depth > maxDepth {
		return p.fail(p.pos, tooBig)
	}
	defer func() { p.depth-- }()
	return part()
}

func (p *parser) capture(body func() *node) *node {
	p.groups++
	index := p.groups
	group := wrap(nodeGroup, p.nested(body))
	group.index = index
	return group
}

func (p *parser) noteLiteral(r rune) {
	p.sawLiteral = true
	p.sawLoneByte = p.sawLoneByte || r >= rawByte
	p.sawCapital = p.sawCapital || unicode.IsUpper(r)
}

func (p *parser) literal(r rune) *node {
	p.noteLiteral(r)
	key := literalKey{char: r}
	for other := r; p.flags.fold; {
		if other = otherCase(other); other == r {
			break
		}
		key = literalKey{min(key.char, other), true}
	}
	n := p.literals[key]
	if n == nil {
		set := &charSet{}
		set.addRange(r, r)
		for other := otherCase(r); key.fold && other != r; other = otherCase(other) {
			set.addRange(other, other)
		}
		n = p.oneOf(set)
		n.literal = p.flags.fold == p.options.IgnoreCase
		p.literals[key] = n
	}
	return n
}

// oneOf makes a node of a finished set.
func (p *parser) oneOf(set *charSet) *node {
	if p.options.Lines {
		set.ascii.remove(p.options.terminator())
	}
	p.sets = append(p.sets, set)
	return &node{kind: nodeChar, set: set}
}

// finish applies the case mode and the ^ of a bracket expression.
func (p *parser) finish(set *charSet, negated bool) *charSet {
	if p.flags.fold {
		set.fold()
	}
	if negated {
		set.negate(p.rawBytes())
	}
	return set
}

// rawBytes reports whether the pattern speaks of bytes rather than characters.
func (p *parser) rawBytes() bool {
	return p.options.Bytes || p.options.Syntax == Rust && !p.flags.unicode
}

func (p *parser) class(test func(rune) bool, negated bool) *charSet {
	set := &charSet{}
	set.addClass(test, p.flags.unicode)
	if negated {
		set.negate(p.rawBytes())
	}
	return set
}

func (p *parser) dot(all bool) *node {
	set := &charSet{}
	if !all {
		set.ascii.add('\n')
		if p.options.CRLF {
			set.ascii.add('\r')
		}
	}
	set.negate(p.rawBytes())
	return p.oneOf(set)
}

func (p *parser) anchor(byLine bool, line, text assertion) *node {
	if byLine || p.options.Lines {
		return asserting(line)
	}
	return asserting(text)
}

func (p *parser) lineStart() *node { return p.anchor(p.flags.multiline, atLineStart, atTextStart) }
func (p *parser) lineEnd() *node   { return p.anchor(p.flags.multiline, atLineEnd, atTextEnd) }
func (p *parser) textStart() *node { return p.anchor(false, atLineStart, atTextStart) }
func (p *parser) textEnd() *node   { return p.anchor(false, atLineEnd, atTextEnd) }

// controlEscape returns the character that \letter stands for in C.
func controlEscape(letter rune) (rune, bool) {
	if at := strings.IndexRune("afnrtv", letter); at >= 0 {
		return rune("\a\f\n\r\t\v"[at]), true
	}
	return letter, false
}

// byteChar returns the character for a byte given by its number.
func byteChar(value int) rune {
	r := rune(byte(value))
	if r >= utf8.RuneSelf {
		r += rawByte
	}
	return r
}
