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
