package pages

import (
	"bytes"
	"slices"
	"strings"

	"lx/mdx"
)

func replaceSection(text []byte, h mdx.Heading, replacement string) []byte {
	replacement = withoutBlankEnds([]byte(replacement)).of(replacement)
	return replaceAfter(text, h, replacement, mdx.Outline([]byte(strings.TrimLeft(replacement, " \t"))))
}

// replaceAfter replaces what follows a section's heading, and that too if the replacement's own headings open with
// one to stand for it. It keeps the blank lines around the old text, which belong to the page's layout.
func replaceAfter(text []byte, h mdx.Heading, replacement string, opening []mdx.Heading) []byte {
	start := h.Body
	if len(opening) > 0 && opening[0].Line == 1 && opening[0].Level <= h.Level {
		start = h.Start
	}
	old := withoutBlankEnds(text[start:h.End])
	old.start, old.end = start+old.start, start+old.end
	if empty := old.start == old.end; empty || replacement == "" {
		// With no text on one side, the change begins where the heading's own text ends.
		old.start = len(bytes.TrimRight(text[:start], "\r\n"))
		if empty {
			old.end = old.start
		}
		if replacement != "" && old.start > 0 {
			replacement = "\n\n" + replacement
		}
	}
	return splice(text, h, old, replacement)
}

// appendToSection starts a new paragraph, unless added goes on with the table or list that ends the section.
func appendToSection(text []byte, h mdx.Heading, added string) []byte {
	if added = withoutBlankEnds([]byte(added)).of(added); added == "" {
		return text
	}
	end := h.Start + withoutBlankEnds(text[h.Start:h.End]).end
	last := string(text[bytes.LastIndexByte(text[:end], '\n')+1 : end])
	if mark := rowMark(added); mark != "" && mark == rowMark(last) {
		return splice(text, h, span{end, end}, "\n"+added)
	} else if end == h.Start {
		return replaceSection(text, h, added)
	}
	return splice(text, h, span{end, end}, "\n\n"+added)
}

// rowMark is what makes a line a table's row or a list's item, less any number, or "".
func rowMark(line string) string {
	line = strings.TrimLeft(line, " \t")
	marks := []string{"|", "- ", "* ", "+ "}
	if unnumbered := strings.TrimLeft(line, "0123456789"); unnumbered != line {
		line, marks = unnumbered, []string{". ", ") "}
	}
	if i := slices.IndexFunc(marks, func(mark string) bool { return strings.HasPrefix(line, mark) }); i >= 0 {
		return marks[i]
	}
	return ""
}

// deleteSection takes the heading's anchors, and the blank lines before the section, or those after
// it if it opens the page. It leaves kept, which is empty or opens with a blank line, in its place.
func deleteSection(text []byte, h mdx.Heading, kept string) []byte {
	h.Start = h.Lead
	if h.Margin != "" && kept == "" && continuesMargin(text, h) {
		return deleteBeforeSibling(text, h)
	} else if h.Margin != "" && kept != "" {
		return withinMargin(text, h, strings.TrimLeft(kept, "\n")+"\n\n", func(_ []byte, _ mdx.Heading, kept string) []byte {
			return []byte(withLineEnds(kept, text, h.Start))
		})
	}
	before := bytes.TrimRight(text[:h.Start], "\r\n")
	if len(bytes.TrimPrefix(before, []byte(byteOrderMark))) == 0 || h.Level == 0 {
		if kept != "" {
			kept = withLineEnds(strings.TrimLeft(kept, "\n")+"\n\n", text, h.Start)
		}
		if _, end := mdx.FrontMatter(text[h.End:]); end > 0 && kept == "" && h.Level > 0 {
			kept = withLineEnds("\n", text, h.Start) // Else a rule would open front matter.
		}
		return slices.Concat(text[:h.Start], []byte(kept), text[h.End:])
	}
	end := h.Start + withoutBlankEnds(text[h.Start:h.End]).end
	if h.Margin != "" && h.End < len(text) && lineCount(text[end:h.End]) == 1 && runsOn(text, len(before), h) {
		kept = "\n"
	}
	return splice(text, h, span{len(before), end}, kept)
}

// keepingDefinitions makes a cut in the section h. It gives cut those of the
// section's link definitions and footnotes that the page uses afterwards, to put back,
// unless added defines them anew. Of two with one label the first counts, so a later one is no substitute.
func keepingDefinitions(text []byte, h mdx.Heading, added string, cut func(definitions string) []byte) (edited []byte, labels []string) {
	edited = cut("")
	if !bytes.Contains(text[h.Start:h.End], []byte("]:")) {
		return edited, nil
	}
	before, after, anew := mdx.Scan(text).Definitions, firstSources(mdx.Scan(edited).Definitions), firstSources(mdx.Scan([]byte(added)).Definitions)
	var lost []mdx.Definition
	seen := map[string]bool{}
	for _, d := range before {
		if !seen[d.Label] && anew[d.Label] == "" && after[d.Label] != d.Source {
			lost = append(lost, d)
		}
		seen[d.Label] = true
	}
	// A footnote that goes may have been the only user of another definition.
	const mostRounds = 8
	for round := 0; len(lost) > 0; round++ {
		trial, used := cut(definitionLines(lost)), map[string]bool{}
		for _, d := range mdx.Scan(trial).Definitions {
			used[d.Label] = used[d.Label] || d.Used
		}
		count := len(lost)
		lost = slices.DeleteFunc(lost, func(d mdx.Definition) bool { return !used[d.Label] && round < mostRounds })
		if len(lost) == count {
			edited = trial
			break
		}
	}
	for _, d := range lost {
		labels = append(labels, "["+d.Label+"]")
	}
	return edited, labels
}

func firstSources(definitions []mdx.Definition) map[string]string {
	sources := map[string]string{}
	for _, d := range slices.Backward(definitions) {
		sources[d.Label] = d.Source
	}
	return sources
}

// definitionLines writes definitions after a blank line. A footnote gets another, or it would take in the next line.
func definitionLines(definitions []mdx.Definition) string {
	var lines strings.Builder
	for i, d := range definitions {
		if i == 0 || strings.HasPrefix(d.Label, "^") || strings.HasPrefix(definitions[i-1].Label, "^") {
			lines.WriteByte('\n')
		}
		lines.WriteString("\n" + strings.TrimRight(d.Source, " \t\n"))
	}
	return lines.String()
}

// splice puts replacement in the place of old, which is a part of the section h.
func splice(text []byte, h mdx.Heading, old span, replacement string) []byte {
	with := func(added string) []byte {
		return slices.Concat(text[:old.start], []byte(withLineEnds(added, text, h.Start)), text[old.end:])
	}
	// An underlined heading that follows would take the new text for its own first line.
	edited := with(replacement)
	if h.End < len(text) && startsHeading(text, h.End) && !startsHeading(edited, len(edited)-len(text[h.End:])) {
		return with(replacement + "\n")
	}
	return edited
}

func startsHeading(text []byte, offset int) bool {
	return slices.ContainsFunc(mdx.Outline(text), func(h mdx.Heading) bool { return h.Lead == offset })
}
