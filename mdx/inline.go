package mdx

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// inlineParser reads the text of one block. It cuts the source into pieces.
// When markup closes, its style goes onto the pieces since its opener; an
// opener that never closes stays as text.
type inlineParser struct {
	src     string
	plain   bool // read escapes and line breaks only
	lenient bool // keep as text what would lose words as markup
	defs    definitions
	onLink  func(l foundLink)

	pieces  []piece
	openers []opener
	ticks   backticks
	start   int // of the text that is in no piece yet
}

// foundLink is a link, an image or a mention of an entry.
type foundLink struct {
	kind   LinkKind
	url    string
	text   []piece
	offset int
}

type piece struct {
	text  string
	marks marks
	rare  *Span // a mention, or a link and colours
}

type marks uint8

const (
	boldMark marks = 1 << iota
	italicMark
	underlineMark
	strikeMark
	codeMark
)

type opener struct {
	name     string // "*", "_", "~", "[", "![" or a tag's name
	piece    int
	offset   int // of its end
	run      int // length of a run of delimiters
	canClose bool
	attrs    attrList
}

// These bound how often a piece is styled, which keeps parsing linear.
const (
	maxOpeners    = 32
	maxDelimiters = 4 // in a run; more are text, such as a masked password
)

func isMarkup(b byte) bool {
	switch b {
	case '\\', '`', '*', '_', '~', '[', ']', '<', '&':
		return true
	}
	return false
}

func (p *inlineParser) parse(src string) Text {
	p.read(src)
	return p.spans()
}

// read cuts src into styled pieces.
func (p *inlineParser) read(src string) {
	p.src, p.start, p.ticks = src, 0, backticks{}
	p.pieces, p.openers = p.pieces[:0], p.openers[:0]
	for i := 0; i < len(src); {
		if isMarkup(src[i]) {
			i += p.markup(i)
		} else {
			i++
		}
	}
	p.add(len(src), 0, piece{})
}

// markup handles the byte at i, and returns how many bytes it dealt with.
func (p *inlineParser) markup(i int) int {
	switch b := p.src[i]; {
	case b == '\\':
		return p.escape(i)
	case b == '&':
		if text, size := readEntity(p.src[i:]); size > 0 {
			return p.add(i, size, piece{text: text})
		}
		return 1
	case b == '<':
		return p.angle(i)
	case p.plain:
		return 1
	case b == '`':
		return p.codeSpan(i)
	case b == '[' && i > p.start && p.src[i-1] == '!':
		return p.open(i-1, 2, opener{name: "!["}) - 1
	case b == '[':
		return p.open(i, 1, opener{name: "["})
	case b == ']':
		return p.closeBracket(i)
	}
	return p.delimiter(i)
}

// add puts next in the place of size bytes at i, and returns size.
func (p *inlineParser) add(i, size int, next piece) int {
	if i > p.start {
		p.pieces = append(p.pieces, piece{text: p.src[p.start:i]})
	}
	p.pieces, p.start = append(p.pieces, next), i+size
	return size
}

func (p *inlineParser) open(i, size int, o opener) int {
	p.add(i, size, piece{text: p.src[i : i+size]})
	if len(p.openers) == maxOpeners {
		p.openers = slices.Delete(p.openers, 0, 1)
	}
	o.piece, o.offset = len(p.pieces)-1, i+size
	p.openers = append(p.openers, o)
	return size
}

// lastOpener returns the index of the innermost opener that matches, or -1.
func (p *inlineParser) lastOpener(match func(o *opener) bool) int {
	i := len(p.openers) - 1
	for i >= 0 && !match(&p.openers[i]) {
		i--
	}
	return i
}

// style applies marks, and the link and colours of values, after the piece.
func (p *inlineParser) style(after int, m marks, values Style) {
	for i := after + 1; i < len(p.pieces); i++ {
		piece := &p.pieces[i]
		piece.marks |= m
		if values == (Style{}) || piece.text == "" {
			continue
		}
		if piece.rare == nil {
			piece.rare = &Span{}
		}
		fill(&piece.rare.Style.Link, values.Link)
		fill(&piece.rare.Style.Color, values.Color)
		fill(&piece.rare.Style.Background, values.Background)
	}
}

func fill(s *string, value string) {
	if *s == "" {
		*s = value
	}
}

// escape reads a backslash. Beyond CommonMark, one covers a whole run of _, ~
// or *, and may stand before a list's number, so that grep still finds
// `__init__` and `1. Setup`.
func (p *inlineParser) escape(i int) int {
	rest := p.src[i+1:]
	switch {
	case rest == "":
		return 1
	case rest[0] == '\n' || (i == 0 || p.src[i-1] == '\n') && startsNumbered(rest):
		return p.add(i, 1, piece{})
	case !isPunct(rest[0]):
		return 1
	}
	n := 1
	if isDelimiter(rest[0]) && p.lastOpener(func(o *opener) bool { return o.name == rest[:1] }) < 0 {
		n = runLength(rest)
	}
	return p.add(i, 1+n, piece{text: rest[:n]})
}

func isDelimiter(b byte) bool { return b == '*' || b == '_' || b == '~' }

func startsNumbered(s string) bool {
	digits := len(s) - len(strings.TrimLeft(s, "0123456789"))
	return digits > 0 && digits < len(s) && (s[digits] == '.' || s[digits] == ')')
}

func (p *inlineParser) codeSpan(i int) int {
	run, size := p.ticks.span(p.src[i:])
	if size == 0 {
		return run
	}
	code := strings.ReplaceAll(p.src[i+run:i+size-run], "\n", " ")
	if isPadded(code) {
		code = code[1 : len(code)-1]
	}
	return p.add(i, size, piece{text: code, marks: codeMark})
}

func isPadded(code string) bool {
	return strings.HasPrefix(code, " ") && strings.HasSuffix(code, " ") && strings.Trim(code, " ") != ""
}

// flanking tells what the run of n delimiters at s[i] can do. Unlike in
// CommonMark, only ASCII punctuation beside ASCII letters stops emphasis, so
// **注意：**请 is bold; and the single * in a*b is never markup.
func flanking(s string, i, n int) (canOpen, canClose bool) {
	before, after := ' ', ' '
	if i > 0 {
		before, _ = utf8.DecodeLastRuneInString(s[:i])
	}
	if i+n < len(s) {
		after, _ = utf8.DecodeRuneInString(s[i+n:])
	}
	ascii := func(r rune, is func(byte) bool) bool { return r < utf8.RuneSelf && is(byte(r)) }
	if n > maxDelimiters || s[i] == '~' && n != 2 || n == 1 && ascii(before, isAlnum) && ascii(after, isAlnum) {
		return false, false
	}
	faces := func(inner, outer rune) bool {
		inWord := s[i] == '_' && (unicode.IsLetter(outer) || unicode.IsDigit(outer))
		return !unicode.IsSpace(inner) && !inWord && (!ascii(inner, isPunct) || !ascii(outer, isAlnum))
	}
	return faces(after, before), faces(before, after)
}

func (p *inlineParser) delimiter(i int) int {
	run := runLength(p.src[i:])
	canOpen, canClose := flanking(p.src, i, run)
	name, left := p.src[i:i+1], run
	for canClose && left > 0 {
		at := p.lastOpener(func(o *opener) bool {
			// CommonMark's rule of three tells *a**b**c* from *a*, *b*, *c*.
			clash := (canOpen || o.canClose) && (o.run+run)%3 == 0 && run%3 != 0
			return o.name == name && !clash
		})
		if at < 0 {
			break
		}
		left -= p.closeEmphasis(at, i+run-left, left)
	}
	if canOpen && left > 0 {
		p.open(i+run-left, left, opener{name: name, run: run, canClose: canClose})
	}
	return run
}

// closeEmphasis pairs delimiters at i with an opener's, and returns how many.
func (p *inlineParser) closeEmphasis(at, i, available int) int {
	o := p.openers[at]
	unused := p.pieces[o.piece].text
	n, m := min(len(unused), available, 2), italicMark
	if o.name == "~" {
		m = strikeMark
	} else if n == 2 {
		m = boldMark
	}
	p.add(i, n, piece{})
	p.style(o.piece, m, Style{})
	p.pieces[o.piece].text = unused[n:]
	if len(unused) == n {
		p.openers = slices.Delete(p.openers, at, at+1)
	}
	return n
}

func (p *inlineParser) closeBracket(i int) int {
	at := p.lastOpener(func(o *opener) bool { return o.name == "[" || o.name == "![" })
	if at < 0 {
		return 1
	}
	o := p.openers[at]
	t, size, ok := p.defs.linkTail(p.src[o.offset:i], p.src[i+1:])
	if !ok {
		p.openers = slices.Delete(p.openers, at, at+1)
		return 1
	}
	var last piece
	if o.offset == i {
		last.text = t.url
	}
	p.add(i, 1+size, last)
	p.openers = p.openers[:at]
	kind := ImageLink
	if o.name == "[" {
		kind = TextLink
		p.openers = slices.DeleteFunc(p.openers, func(o opener) bool { return o.name == "[" })
	}
	p.closeLink(o, kind, t.url)
	if t.title != "" {
		p.pieces = append(p.pieces, piece{text: " (" + t.title + ")"})
	}
	return 1 + size
}

func (p *inlineParser) closeLink(o opener, kind LinkKind, url string) {
	offset := o.offset - len(p.pieces[o.piece].text)
	p.pieces[o.piece].text = ""
	inner := p.pieces[o.piece+1:]
	p.found(foundLink{kind, url, inner, offset})
	isOtherLink := func(p piece) bool { return p.rare != nil && p.rare.Style.Link != "" }
	if slices.ContainsFunc(inner, isOtherLink) { // an image in a link has two targets
		p.pieces = append(p.pieces, piece{text: " (" + url + ")"})
	}
	p.style(o.piece, 0, Style{Link: url})
}

func joinPieces(pieces []piece) string {
	if len(pieces) == 1 {
		return pieces[0].text
	}
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(piece.text)
	}
	return text.String()
}

func (piece piece) style() Style {
	var s Style
	if piece.rare != nil {
		s = piece.rare.Style
	}
	s.Bold, s.Italic, s.Underline = piece.marks&boldMark != 0, piece.marks&italicMark != 0, piece.marks&underlineMark != 0
	s.Strike, s.Code = piece.marks&strikeMark != 0, piece.marks&codeMark != 0
	return s
}

func (piece piece) isElement() bool { return piece.rare != nil && piece.rare.Kind != Run }

// spans joins the pieces into runs.
func (p *inlineParser) spans() Text {
	pieces := slices.DeleteFunc(p.pieces, func(p piece) bool { return p.text == "" && !p.isElement() })
	text := make(Text, 0, min(len(pieces), 8))
	for len(pieces) > 0 {
		n := 1
		if first := pieces[0]; first.isElement() {
			text = append(text, *first.rare)
		} else {
			style := first.style()
			for n < len(pieces) && pieces[n].marks == first.marks && !pieces[n].isElement() && pieces[n].style() == style {
				n++
			}
			text = append(text, Span{Content: joinPieces(pieces[:n]), Style: style})
		}
		pieces = pieces[n:]
	}
	return text
}
