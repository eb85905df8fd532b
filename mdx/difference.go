package mdx

import (
	"fmt"
	"slices"
	"strings"
)

// Difference is something in a text that will not read back as it is written.
type Difference struct {
	Line    int // from 1
	Message string
}

func (d Difference) String() string { return fmt.Sprintf("line %d: %s", d.Line, d.Message) }

// Differences lists, in order, what the blocks of [ParseLinkingImages] do not
// keep of text, and where other readers of Markdown would show something else.
// It leaves out what base, the text before an edit, had too.
func Differences(base, text []byte) []Difference {
	found := differencesOf(text)
	if len(found) == 0 {
		return nil
	}
	had := map[placedDifference]int{}
	for _, d := range differencesOf(base) {
		d.Line = 0
		had[d]++
	}
	var added []Difference
	for _, d := range found {
		key := d
		key.Line = 0
		if had[key] > 0 {
			had[key]--
		} else {
			added = append(added, d.Difference)
		}
	}
	return added
}

// placedDifference has the text of its line, by which it is known after an edit has moved it.
type placedDifference struct {
	Difference
	source string
}

func differencesOf(text []byte) []placedDifference {
	p := parser{asRead: true, linkImages: true, noting: true}
	p.parse(borrowed(text))
	slices.SortStableFunc(p.differences, func(a, b Difference) int { return a.Line - b.Line })
	var placed []placedDifference
	number, line, rest := 0, "", p.src
	seen := map[Difference]bool{}
	for _, d := range p.differences {
		for ; number < d.Line; number++ {
			line, rest = cutLine(rest)
		}
		if !seen[d] {
			placed = append(placed, placedDifference{d, line})
		}
		seen[d] = true
	}
	return placed
}

// differ notes a [Difference]. The message is formatted with %s for each part of the page.
func (p *parser) differ(line int, format string, parts ...string) {
	if p.noting {
		p.differences = append(p.differences, Difference{line, describe(format, parts)})
	}
}

// describe fits the parts of a page into a message of one short line.
func describe(format string, parts []string) string {
	const longest = 60
	shown := make([]any, len(parts))
	for i, part := range parts {
		if len(part) > longest {
			part = strings.ToValidUTF8(part[:longest], "") + "…"
		}
		shown[i] = strings.Join(strings.FieldsFunc(part, func(r rune) bool { return r <= ' ' || 0x7f <= r && r < 0xa0 }), " ")
	}
	return fmt.Sprintf(format, shown...)
}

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
