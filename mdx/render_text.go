package mdx

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// place says where a text stands, which decides what it could be mistaken for.
type place struct {
	of         Type
	oneLine    bool
	startsLine bool // where a block could start
	afterTag   bool // between two tags, where only another could start a block
	hasAttrs   bool // braces follow
}

// textWriter writes a Text with as few escapes as it can. It tries the text as
// it is, and lets the parser judge; so the two cannot drift apart.
type textWriter struct {
	place
	spelling
	buf    []byte
	parser inlineParser
}

// spelling is one way to write a text.
type spelling struct {
	escaped string // the characters to escape where they could be markup
	always  bool   // escape them wherever they stand
	tags    bool   // <b> for **
}

// escapable is in the order in which escapes are given up.
// Unless $ is escaped, a formula is written with no escape in it.
const escapable = "$_*][<&~\\`!{"

func (w *textWriter) render(t Text, at place) string {
	w.place, w.parser.plain, w.parser.asRead = at, at.of == Task, true
	switch {
	case len(t) == 0:
		return ""
	case len(t) == 1 && t[0].Kind == Run && t[0].Style == (Style{}) && !hasMarkup(t[0].Content):
		return w.guard(t[0].Content)
	}
	styled := withStyledMentions(t)
	var out string
	works := func(s spelling) bool {
		w.spelling, w.buf = s, w.buf[:0]
		w.spans(styled, 0)
		candidate := w.guard(string(w.buf))
		ok := !w.endsEarly(candidate) && w.readsAs(candidate, t)
		if ok || s.always {
			out = candidate
		}
		return ok
	}
	for _, tags := range []bool{false, true} {
		if works(spelling{tags: tags}) || escapeLeast(spelling{escaped: escapableIn(t), tags: tags}, works) ||
			escapeLeast(spelling{escaped: escapableIn(t), always: true, tags: tags}, works) {
			break
		}
	}
	return out
}

func (w *textWriter) readsAs(written string, t Text) bool {
	w.parser.read(written)
	return len(w.parser.links) == 0 && slices.Equal(w.parser.joinRuns(), t) // The links gathered are images.
}

// escapeLeast reports whether s works, and then tries it with fewer escapes.
func escapeLeast(s spelling, works func(spelling) bool) bool {
	if !works(s) {
		return false
	}
	best := s
	for _, c := range s.escaped {
		fewer := best
		if fewer.escaped = strings.Replace(best.escaped, string(c), "", 1); fewer.escaped != "" && works(fewer) {
			best = fewer
		}
	}
	return !s.always || works(best)
}

func hasMarkup(s string) bool {
	for i := range len(s) {
		if isMarkup(s[i]) || s[i] == '\r' {
			return true
		}
	}
	return false
}

func escapableIn(t Text) string {
	text := t.String()
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(text, r) || r == '$' && strings.Contains(text, `\`) {
			return r
		}
		return -1
	}, escapable)
}

// endsEarly reports whether a tag within a written text would end it.
func (w *textWriter) endsEarly(text string) bool {
	if !strings.Contains(text, "</") && !w.afterTag {
		return false
	}
	for line := range strings.SplitSeq(text, "\n") {
		if at, _ := closingBlockTag(line, &backticks{}, func(t tag) bool { return !t.html && (t.closing || w.afterTag) }); at >= 0 {
			return true
		}
	}
	return false
}

// withStyledMentions lets markup run on across a mention, which has no style.
func withStyledMentions(t Text) Text {
	styled := t
	for i := 1; i+1 < len(t); i++ {
		if t[i].Kind != Run && t[i-1].Style == t[i+1].Style {
			if &styled[0] == &t[0] {
				styled = slices.Clone(t)
			}
			styled[i].Style = t[i-1].Style
		}
	}
	return styled
}

// A layer is one kind of markup around spans. Of two that reach equally far,
// the earlier goes outside.
type layer uint8

const (
	linkLayer layer = 1 << iota
	colorLayer
	underlineLayer
	boldLayer
	italicLayer
	strikeLayer
)

// of returns the part of a style that the layer stands for.
func (l layer) of(s *Style) Style {
	switch l {
	case linkLayer:
		return Style{Link: s.Link}
	case colorLayer:
		return Style{Color: s.Color, Background: s.Background}
	}
	return Style{
		Underline: l == underlineLayer && s.Underline, Bold: l == boldLayer && s.Bold,
		Italic: l == italicLayer && s.Italic, Strike: l == strikeLayer && s.Strike,
	}
}

// widestLayer returns the layer of t[0], other than those that are open, which
// covers the most spans, and their number.
func widestLayer(t Text, open layer) (widest layer, reach int) {
	if t[0].Style == (Style{Code: t[0].Style.Code}) {
		return 0, 0
	}
	for l := linkLayer; l <= strikeLayer; l <<= 1 {
		part, n := l.of(&t[0].Style), 0
		for open&l == 0 && part != (Style{}) && n < len(t) && l.of(&t[n].Style) == part {
			n++
		}
		if n > reach {
			widest, reach = l, n
		}
	}
	return widest, reach
}

func (w *textWriter) write(parts ...string) {
	for _, s := range parts {
		w.buf = append(w.buf, s...)
	}
}

func (w *textWriter) spans(t Text, open layer) {
	for len(t) > 0 {
		l, n := widestLayer(t, open)
		switch {
		case n == 0:
			w.span(&t[0])
		case n == 1 && isAutolink(&t[0]):
			w.write("<", t[0].Content, ">")
		default:
			before, after := w.markup(l, t[:n])
			w.write(before)
			w.spans(t[:n], open|l)
			w.write(after)
		}
		t = t[max(n, 1):]
	}
}

func isAutolink(s *Span) bool {
	if s.Style != (Style{Link: s.Style.Link}) || s.Style.Link != s.Content || strings.ContainsAny(s.Content, "`\\") {
		return false
	}
	_, url := autolink("<"+s.Content+">", false)
	return url != "" && url == s.Content
}

func (w *textWriter) markup(l layer, t Text) (before, after string) {
	style := &t[0].Style
	name, delimiter := "u", ""
	switch l {
	case linkLayer:
		return "[", "](" + escapeURL(style.Link) + ")"
	case colorLayer:
		return "<span" + attrList{{"color", style.Color}, {"background", style.Background}}.String() + ">", "</span>"
	case boldLayer:
		name, delimiter = "b", "**"
	case italicLayer:
		name, delimiter = "i", "*"
	case strikeLayer:
		name, delimiter = "s", "~~"
	}
	first, _ := utf8.DecodeRuneInString(t[0].Content)
	last, _ := utf8.DecodeLastRuneInString(t[len(t)-1].Content)
	if delimiter == "" || w.tags || unicode.IsSpace(first) || unicode.IsSpace(last) {
		return "<" + name + ">", "</" + name + ">"
	}
	return delimiter, delimiter
}

func (w *textWriter) span(s *Span) {
	switch {
	case s.Kind != Run:
		w.write(elementTag(s))
	case !s.Style.Code:
		w.literal(s.Content)
	case w.tags && w.always || strings.ContainsAny(s.Content, "\r\n"):
		w.write("<code>")
		w.literal(s.Content)
		w.write("</code>")
	default:
		ticks, pad := strings.Repeat("`", longestBackticks(s.Content)+1), ""
		if isPadded(s.Content) || s.Content[0] == '`' || s.Content[len(s.Content)-1] == '`' {
			pad = " "
		}
		w.write(ticks, pad, s.Content, pad, ticks)
	}
}

func longestBackticks(s string) (longest int) {
	for _, n := range backtickRuns(s) {
		longest = max(longest, n)
	}
	return longest
}
