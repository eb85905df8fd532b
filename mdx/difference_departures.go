package mdx

import "strings"

// This file notes, as differences, the places where the dialect departs from CommonMark.

// compareReadings notes where CommonMark would show other characters than lx
// stores for a text, or than it shows for the text as lx writes it back.
func (p *parser) compareReadings(text pendingText, stored Text) {
	isTask := text.block.Type == Task
	if !strings.ContainsAny(text.src, `*_~\<&`) && !isTask {
		return
	}
	standard := inlineParser{asRead: true, standard: true, defs: p.defs}
	shown := standard.parse(text.src).String()
	switch ours := stored.String(); {
	case ours != shown && isTask:
		p.differ(text.line, "a task's name is plain text, so its markup will show")
	case ours != shown:
		ours, shown = fromFirstChange(ours, shown)
		p.differ(text.line, `it is stored as "%s", where CommonMark would show "%s"`, ours, shown)
	case text.inHTML && countMarks(ours) < countMarks(text.src) && countMarks(spell(text, stored)) != countMarks(text.src):
		ours, _ = fromFirstChange(ours, text.src)
		p.differ(text.line, `Markdown is read within a tag too, so it is stored as "%s"`, ours)
	case len(stored) > 1 || countMarks(ours) > 0 || strings.Contains(ours, "<") || startsNumbered(ours) && !isPlainNumber(ours):
		written := spell(text, stored)
		standard.defs, standard.noting = nil, true
		if written != text.src && (standard.parse(written).String() != shown || len(standard.notes) > len(p.inline.notes)) {
			written, _ = fromFirstChange(written, text.src)
			p.differ(text.line, `it is stored as it reads, but will be spelled "%s"`, written)
		}
	}
}

func countMarks(s string) int {
	return strings.Count(s, `\`) + strings.Count(s, "*") + strings.Count(s, "_") + strings.Count(s, "~")
}

// spell writes a text as it will read back.
func spell(text pendingText, stored Text) string {
	var w textWriter
	return w.render(stored, place{of: text.block.Type, startsLine: text.block.Type.level() == 0 && !text.inCell && !text.inHTML})
}

// isPlainNumber is true of a text that opens with a number which needs no escape.
func isPlainNumber(s string) bool {
	m, ok := cutListMarker(s)
	return !ok || m.number != 1
}

// fromFirstChange drops the words that two texts open with alike.
func fromFirstChange(a, b string) (string, string) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	const lead = 20
	start := max(strings.LastIndexAny(a[:same], " \n")+1, same-lead)
	return strings.ToValidUTF8(a[start:], ""), strings.ToValidUTF8(b[start:], "")
}

func (p *parser) noteIndentedCell(name string) {
	if name != "td" || !p.noting || !strings.HasPrefix(p.src[p.offset:], tagIndent) {
		return
	}
	if before := p.src[:p.offset]; strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n") {
		p.differ(p.line, "this is a cell, though CommonMark would take an indented tag after a blank line for code")
	}
}

// noteHTMLStart looks at the first line of a paragraph, where CommonMark may start a block of raw HTML.
func (p *parser) noteHTMLStart(s string) {
	name, _ := cutName(strings.TrimPrefix(s[1:], "/"))
	t, isTag := anyTag(s)
	next, _ := cutLine(p.following())
	if isTag && t.size == len(s) && isInlineTag(name) && strings.ContainsAny(next, "*_`[\\") {
		p.differ(p.line, "the lines right below %s are read as Markdown", s)
	} else if !isTag && (isHTMLBlock(htmlName(name)) || rawCloser(s) != "") {
		p.differ(p.line, keptAsText, s)
	}
}

// noteLineBelow looks below a closing tag that ends its line, where CommonMark's raw HTML goes on.
func (p *parser) noteLineBelow(t tag) {
	if !p.noting || p.tags > 0 || !t.html && t.name != "table" && t.name != "p" {
		return
	}
	if next, _ := cutLine(p.following()); trim(next) != "" && trimLeft(next)[0] != '<' {
		p.differ(p.line+1, "the lines right below </%s> are read as Markdown", t.name)
	}
}
