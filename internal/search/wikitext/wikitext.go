// Package wikitext finds the headings and links of a page in MediaWiki's markup, in the
// forms that package mdx gives those of Markdown. It expands no template.
package wikitext

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"lx/mdx"
)

// Extension ends the name of a page in wikitext.
const Extension = ".wiki"

// Is reports whether a file's name is that of a page in wikitext.
func Is(name string) bool { return strings.EqualFold(path.Ext(name), Extension) }

const deepestLevel = 6

// Layout returns the headings, and the stretches that are code. The headings are those that a wiki lets
// one edit as sections: none is in a comment, in code or in a template's arguments.
func Layout(src []byte) (headings []mdx.Heading, code []mdx.Range) {
	p := read(src)
	return p.headings(), p.code
}

// Scan returns a page's headings, its links, and the anchors that it names.
func Scan(src []byte) mdx.References {
	p := read(src)
	return mdx.References{Headings: p.headings(), Links: p.links(), Anchors: p.anchors()}
}

// Links returns the links of [Scan].
func Links(src []byte) []mdx.Link { return read(src).links() }

// IsRedirect reports whether a page only leads on to another.
func IsRedirect(src []byte) bool {
	word, _, found := bytes.Cut(bytes.TrimLeft(src[:min(len(src), 64)], "\ufeff \r\n"), []byte("[["))
	word = bytes.TrimRight(word, " :")
	return found && (bytes.EqualFold(word, []byte("#redirect")) || string(word) == "#重定向")
}

func (p *page) headings() (headings []mdx.Heading) {
	var open []int
	templates, uses := p.templates, map[string]int{}
	end := len(p.src) - len(bytes.TrimPrefix(p.src, []byte("\ufeff")))
	lines := lineCounter{src: p.src}
	for line := range bytes.Lines(p.masked[end:]) {
		start := end
		end += len(line)
		level, inner := headingIn(line)
		if level == 0 {
			continue
		}
		for len(templates) > 0 && templates[0].End <= start {
			templates = templates[1:]
		}
		if len(templates) > 0 && templates[0].Start < start {
			continue
		}
		for len(open) > 0 && headings[open[len(open)-1]].Level >= level {
			headings[open[len(open)-1]].End, open = start, open[:len(open)-1]
		}
		source := strings.Trim(string(p.src[start+inner.Start:start+inner.End]), " \t")
		text := VisibleText(source)
		open = append(open, len(headings))
		headings = append(headings, mdx.Heading{
			Level: level, Text: text, Source: source, ID: anchorOf(text, uses),
			Line: lines.at(start), Lead: start, Start: start, Body: end, End: len(p.src),
		})
	}
	return headings
}

// headingIn returns the level of a masked line that is a heading, and the place of its text. Where one
// side has more equals signs than the other, those that are left over are a part of the text.
func headingIn(line []byte) (level int, text mdx.Range) {
	if line[0] != '=' {
		return 0, text
	}
	line = bytes.TrimRight(line, " \t\r\n"+string(rune(comment)))
	opening, closing := len(line)-len(bytes.TrimLeft(line, "=")), len(line)-len(bytes.TrimRight(line, "="))
	level = min(opening, closing, (len(line)-1)/2, deepestLevel)
	return level, mdx.Range{Start: level, End: len(line) - level}
}

// anchorOf is what follows the # in a link to a heading. The second of two alike ends in _2.
func anchorOf(text string, uses map[string]int) string {
	anchor := strings.ReplaceAll(text, " ", "_")
	key := strings.ToLower(anchor)
	if uses[key]++; uses[key] > 1 {
		return anchor + "_" + strconv.Itoa(uses[key])
	}
	return anchor
}

// lineCounter numbers the lines at offsets that never go back.
type lineCounter struct {
	src           []byte
	offset, lines int
}

func (c *lineCounter) at(offset int) int {
	c.lines += bytes.Count(c.src[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.lines + 1
}
