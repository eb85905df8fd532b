package mdx

import (
	"cmp"
	"slices"
)

// angle reads an autolink or a tag. A styling tag counts only once it is
// closed, so Vec<B> is text.
func (p *inlineParser) angle(i int) int {
	if url, ok := autolink(p.src[i:]); ok && !p.plain {
		p.found(foundLink{TextLink, url, []piece{{text: url}}, i})
		return p.add(i, len(url)+2, piece{text: url, rare: &Span{Style: Style{Link: url}}})
	}
	t, ok := inlineTag(p.src[i:])
	switch {
	case ok && t.name == "br" && !t.closing && len(t.attrs) == 0:
		return p.add(i, t.size, piece{text: "\n"})
	case !ok || p.plain:
		return 1
	case t.closing:
		return p.closeTag(i, t)
	case t.selfClosing:
		return p.element(i, t)
	case p.losesWords(t):
		return 1
	}
	return p.open(i, t.size, opener{name: t.name, attrs: t.attrs})
}

// losesWords is true of a tag that is better kept as text: one with attributes
// that are not just looks, or on import one that a search for a word would find.
func (p *inlineParser) losesWords(t tag) bool {
	if p.lenient && (t.name == "strong" || t.name == "code" || t.name == "mark") {
		return true
	}
	return slices.ContainsFunc(t.attrs, func(a attr) bool {
		switch a.name {
		case "href", "color", "background", "underline":
			return false
		case "class", "style", "target", "rel":
			return p.lenient
		}
		return true
	})
}

func (p *inlineParser) found(l foundLink) {
	if p.onLink != nil {
		p.onLink(l)
	}
}

func (p *inlineParser) closeTag(i int, t tag) int {
	at := p.lastOpener(func(o *opener) bool { return o.name == t.name })
	if at < 0 {
		return 1
	}
	o := p.openers[at]
	p.openers = slices.Delete(p.openers, at, at+1)
	p.add(i, t.size, piece{})
	if url := o.attrs.get("href"); url != "" {
		p.closeLink(o, TextLink, url)
		return t.size
	}
	m := tagMark(t.name)
	if o.attrs.get("underline") == "true" {
		m |= underlineMark
	}
	p.pieces[o.piece].text = ""
	p.style(o.piece, m, Style{Color: o.attrs.get("color"), Background: o.attrs.get("background")})
	return t.size
}

func tagMark(name string) marks {
	switch name {
	case "b", "strong", "mark":
		return boldMark
	case "i", "em":
		return italicMark
	case "u":
		return underlineMark
	case "s", "del":
		return strikeMark
	case "code":
		return codeMark
	}
	return 0
}

// element reads a mention, or an element of an unknown kind.
func (p *inlineParser) element(i int, t tag) int {
	var s Span
	switch {
	case t.name == "inline":
		s = Span{Kind: SpanKind(t.attrs.get("type")), Content: t.attrs.get("text")}
	case t.name == "mention" && len(t.attrs) > 0:
		s = Span{Kind: SpanKind("mention_" + t.attrs[0].name), Content: t.attrs[0].value, Time: t.attrs.get("time")}
	}
	if s.Kind == Run || s.Kind.known() != (t.name == "mention") {
		return 1
	}
	if s.Kind == MentionEntry {
		p.found(foundLink{EntryMention, s.Content, nil, i})
	}
	return p.add(i, t.size, piece{rare: &s})
}

// elementTag is the inverse of element.
func elementTag(s *Span) string {
	if !s.Kind.known() {
		return "<inline" + attrList{{"type", string(s.Kind)}, {"text", s.Content}}.String() + " />"
	}
	name := string(s.Kind[len("mention_"):])
	what := cmp.Or(attrList{{name, s.Content}}.String(), " "+name+`=""`)
	return "<mention" + what + attrList{{"time", s.Time}}.String() + " />"
}
