package wikitext

import (
	"bytes"
	"slices"
	"strings"

	"lx/mdx"
)

// These bytes stand, in a masked text, for those of a comment and for those of an element whose content is no markup.
const (
	comment = 1
	literal = 2
)

// page is a text that has been made ready to search for markup.
type page struct {
	src []byte
	// masked is src with all that is no markup painted over, newlines too. Offsets are the same in both.
	masked []byte
	// code has the blocks of code, and templates the outermost {{...}}.
	code, templates []mdx.Range
	// calls has every {{...}}, in the order of their ends.
	calls []mdx.Range
}

// literalTag says of the tags whose content is no markup whether they make a block of code.
func literalTag(name string) (isLiteral, isCode bool) {
	switch name {
	case "pre", "syntaxhighlight", "source":
		return true, true
	case "nowiki", "includeonly", "math", "chem", "templatedata", "score", "timeline", "graph":
		return true, false
	}
	return false, false
}

func read(src []byte) *page {
	p := &page{src: src, masked: slices.Clone(src)}
	p.mask()
	p.findTemplates()
	return p
}

func (p *page) paint(start, end int, with byte) {
	for i := start; i < end; i++ {
		p.masked[i] = with
	}
}

func (p *page) mask() {
	// unclosed has the tags that nothing further on closes, so that each is looked for once.
	unclosed := map[string]bool{}
	for at := 0; ; {
		next := bytes.IndexByte(p.src[at:], '<')
		if next < 0 {
			return
		}
		start := at + next
		at = start + 1
		if bytes.HasPrefix(p.src[start:], []byte("<!--")) {
			at = len(p.src) // One that is never closed hides the rest.
			if length := bytes.Index(p.src[start+4:], []byte("-->")); length >= 0 {
				at = start + 4 + length + 3
			}
			p.paint(start, at, comment)
			continue
		}
		name := tagName(p.src[start+1:])
		if isLiteral, isCode := literalTag(name); isLiteral && !unclosed[name] {
			end := elementEnd(p.src, start, name)
			if end < 0 {
				unclosed[name] = true
				continue
			}
			p.paint(start, end, literal)
			if at = end; isCode {
				p.code = append(p.code, mdx.Range{Start: start, End: end})
			}
		}
	}
}

// tagName returns, in lower case, the name that a text starts with, if a tag's name can end there.
func tagName(text []byte) string {
	const longest = 16
	end := bytes.IndexAny(text[:min(len(text), longest+1)], " \t\r\n/>")
	return strings.ToLower(string(text[:max(end, 0)]))
}

// elementEnd returns the offset after the element that opens at start, or -1.
func elementEnd(src []byte, start int, name string) int {
	at := start + bytes.IndexByte(src[start:], '>')
	if at < start {
		return -1
	} else if src[at-1] == '/' {
		return at + 1
	}
	for {
		next := bytes.Index(src[at:], []byte("</"))
		if next < 0 {
			return -1
		}
		at += next + 2
		if tagName(src[at:]) != name {
			continue
		}
		if rest := bytes.TrimLeft(src[at+len(name):], " \t\r\n"); len(rest) > 0 && rest[0] == '>' {
			return len(src) - len(rest) + 1
		}
	}
}

// pairs returns the stretches from each doubled opening mark to its doubled closing one, in the order of their ends.
func pairs(text []byte, opening, closing byte) (found []mdx.Range) {
	var open []int
	for i := 0; i+1 < len(text); i++ {
		switch {
		case text[i] != text[i+1]:
		case text[i] == opening:
			open = append(open, i)
			i++
		case text[i] == closing && len(open) > 0:
			found, open = append(found, mdx.Range{Start: open[len(open)-1], End: i + 2}), open[:len(open)-1]
			i++
		}
	}
	return found
}

func (p *page) findTemplates() {
	p.calls = pairs(p.masked, '{', '}')
	for _, call := range p.calls {
		for len(p.templates) > 0 && p.templates[len(p.templates)-1].Start > call.Start {
			p.templates = p.templates[:len(p.templates)-1]
		}
		p.templates = append(p.templates, call)
	}
}
