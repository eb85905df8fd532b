package mdx

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file decides whether the lines right below a tag are text or Markdown.
// In HTML they are text up to a blank line, so a > or - there is a sign.

// holdsText is true of the elements of HTML that a text stands in directly.
func holdsText(name string) bool {
	switch name {
	case "td", "th", "p", "li", "dt", "dd", "caption", "figcaption", "summary", "blockquote":
		return true
	}
	return false
}

// startsText reports whether the lines below a tag, which is about to open, are text.
func (p *parser) startsText(t tag) bool {
	if t.name != "td" && t.name != "th" {
		return holdsText(t.name) || t.html && p.top().literal
	}
	first, ok := p.firstLineOfOwnCell(t)
	if ok && p.noting && startsBlock(first, false) && strings.IndexByte(">-#*", first[0]) >= 0 {
		p.differ(p.line+1, `the %s is Markdown's mark, as the cell is indented as lx writes one; write \%[1]s for a sign`, first[:1])
	}
	return !ok
}

// firstLineOfOwnCell returns the first line in a cell that is laid out as
// [Render] does for one with blocks: each tag alone on its line, one indent deeper than the last.
func (p *parser) firstLineOfOwnCell(t tag) (first string, ok bool) {
	line := trimRight(p.src[p.offset:p.lineEnd])
	column := strings.IndexByte(line, '<')
	if column+t.size != len(line) {
		return "", false
	}
	if row := p.top(); row.tag.name == "tr" {
		inGroup := p.stack[len(p.stack)-2].block.Type == Table && p.stack[len(p.stack)-2].tag.name != "table"
		if inGroup || strings.IndexByte(p.src[row.offset:], '<') != column-len(tagIndent) {
			return "", false
		}
	}
	next, rest := cutLine(p.following())
	first, ok = strings.CutPrefix(next, line[:column]+tagIndent)
	if !ok || first == "" || isBlank(first[0]) {
		return "", false
	}
	isAlone := strings.HasPrefix(rest, line[:column]+"</")
	return first, !isAlone || !isSignedValue(first)
}

// isSignedValue is true of a line such as "> 5000", "- $3" or a lone dash, which in a cell is hardly a quote or a list.
func isSignedValue(line string) bool {
	if line == "" || strings.IndexByte(">-+*#", line[0]) < 0 {
		return false
	}
	value, spaced := strings.CutPrefix(line[1:], " ")
	r, _ := utf8.DecodeRuneInString(value)
	return unicode.IsDigit(r) || unicode.Is(unicode.Sc, r) || line[0] == '+' || line[0] == '*' || value == "" || line[0] == '>' && !spaced
}

// endText lets Markdown start blocks again, after a blank line.
func (p *parser) endText() {
	for i := len(p.stack) - 1; i > 0 && p.tags > 0; i-- {
		p.stack[i].literal = false
	}
}
