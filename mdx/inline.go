package mdx

import (
	"slices"
	"strings"
)

// inlineParser reads the text of one block. It cuts the source into pieces.
// When markup closes, its style goes onto the pieces since its opener; an
// opener that never closes stays as text.
type inlineParser struct {
	plain    bool // keep as text the markup of styles and links, as a task's name does
	asRead   bool // as for a parser
	lenient  bool // keep as text what would lose words as markup
	standard bool // follow CommonMark where the dialect departs from it
	scanning bool // gather links, anchors and footnotes, and drop any tag that is closed
	noting   bool // gather notes
	defs     definitions

	src       string
	pieces    []piece
	runs      Text // room to join them in
	openers   []opener
	ticks     backticks
	urls      bareURLs
	codeEnd   int // of the latest code span in a plain text
	hasBreaks bool
	start     int // of the text that is in no piece yet
	// Emphasis cannot reach into a link, but a bracket is known to start one only
	// at its end. So a text with such links is read again, with their starts known.
	crossedLinks []int
	linkStarts   map[int]bool
	// unclosed has the ends of comments that the rest of the text is known to lack.
	unclosed []string

	links              []foundLink
	notes              []note
	anchors, footnotes []string
	keptUnseen         bool // the text holds something that a reader would not see
}

// note is a [Difference] at an offset in a text.
type note struct {
	offset  int
	message string
}

func (p *inlineParser) differ(offset int, format string, parts ...string) {
	if p.noting {
		p.notes = append(p.notes, note{offset, describe(format, parts)})
	}
}

type piece struct {
	text   string
	marks  marks
	breaks bool  // a new line starts here
	rare   *Span // a mention, or a link and colours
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
	// Of a bracket: emphasis has closed across it; it is known to start a link; a link has closed inside it.
	crossed, isLink, spent bool
	items                  []inlineItem // that an <ol> has had
}

// maxOpeners bounds how often a piece is styled, which keeps parsing linear.
const maxOpeners = 32

var markupBytes = [256]bool{'\\': true, '`': true, '*': true, '_': true, '~': true, '[': true, ']': true, '<': true, '&': true, '$': true, '{': true}

func isMarkup(b byte) bool { return markupBytes[b] }

func (p *inlineParser) parse(src string) Text {
	p.read(src)
	runs := p.joinRuns()
	return append(make(Text, 0, len(runs)), runs...)
}

// read cuts src into styled pieces.
func (p *inlineParser) read(src string) {
	p.linkStarts = nil
	p.readOnce(src)
	if len(p.crossedLinks) > 0 {
		p.linkStarts = map[int]bool{}
		for _, offset := range p.crossedLinks {
			p.linkStarts[offset] = true
		}
		p.readOnce(src)
	}
	for _, o := range p.openers {
		p.leaveOpen(o)
	}
	if p.hasBreaks {
		p.breakLines()
	}
}

func (p *inlineParser) readOnce(src string) {
	p.src, p.start, p.ticks, p.keptUnseen, p.hasBreaks = src, 0, backticks{}, false, false
	p.urls, p.codeEnd = bareURLs{}, 0
	p.pieces, p.openers, p.crossedLinks, p.unclosed = p.pieces[:0], p.openers[:0], p.crossedLinks[:0], p.unclosed[:0]
	p.links, p.notes, p.anchors, p.footnotes = p.links[:0], p.notes[:0], p.anchors[:0], p.footnotes[:0]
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
	case b == '\\' || b == '$':
		if size := formulaAt(p.src, i); size > 0 {
			return size
		} else if b == '$' {
			return runLength(p.src[i:])
		}
		return p.escape(i)
	case b == '&':
		if text, size := readEntity(p.src[i:]); size > 0 {
			return p.add(i, size, piece{text: text})
		}
		return 1
	case b == '<':
		return p.angle(i)
	case p.plain:
		return p.plainMarkup(i)
	case b == '{':
		return p.brace(i)
	case b == '`':
		return p.codeSpan(i)
	case b == '[' && i > p.start && p.src[i-1] == '!':
		return p.openBracket(i-1, "![") - 1
	case b == '[':
		return p.openBracket(i, "[")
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
		p.leaveOpen(p.openers[0])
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
	case rest[0] == '\n' || !p.standard && (i == 0 || p.src[i-1] == '\n') && startsNumbered(rest):
		return p.add(i, 1, piece{})
	case !isPunct(rest[0]):
		return 1
	case rest[0] == '{':
		p.scanAnchor(i + 1) // MDX needs a backslash before {#id}.
	case p.noting && (rest[0] == '[' || rest[0] == '('):
		p.noteBrackets(i)
	}
	n := 1
	if isDelimiter(rest[0]) && !p.standard && p.lastOpener(func(o *opener) bool { return o.name == rest[:1] }) < 0 {
		n = runLength(rest)
	}
	return p.add(i, 1+n, piece{text: rest[:n]})
}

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

// joinRuns joins the pieces into runs, which last until the next text is read.
func (p *inlineParser) joinRuns() Text {
	pieces := slices.DeleteFunc(p.pieces, func(p piece) bool { return p.text == "" && !p.isElement() })
	text := p.runs[:0]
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
	p.runs = text
	return text
}
