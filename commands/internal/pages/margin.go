package pages

import (
	"bytes"
	"slices"
	"strings"

	"lx/mdx"
)

// This file edits a section whose heading is in a quote or a list item. Its
// lines have a margin, such as "> ", which new text needs too or it would fall outside.

// firstMargin is what stands before a section's first line. It has the marker of any item that starts there.
func firstMargin(text []byte, h mdx.Heading) string {
	line, _, _ := bytes.Cut(text[h.Start:], []byte("\n"))
	end := 0
	for end < len(line) {
		number := bytes.TrimLeft(line[end:], "0123456789")
		marker := len(line) - len(number)
		switch {
		case strings.IndexByte("> \t", line[end]) >= 0:
			end++
		case len(number) > 1 && (number[1] == ' ' || number[1] == '\t') &&
			(marker == end && strings.IndexByte("-+*", number[0]) >= 0 || marker > end && strings.IndexByte(".)", number[0]) >= 0):
			end = marker + 1
		default:
			return string(line[:end])
		}
	}
	return string(line)
}

// unindent returns lines without their margins. The first has its own if it starts with that.
func unindent(lines []string, first, margin string) []string {
	bare := make([]string, len(lines))
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, first); ok && i == 0 {
			bare[i] = rest
		} else {
			bare[i], _ = mdx.CutMargin(line, margin)
		}
	}
	return bare
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// withoutMargin takes the margin off new text that has it already, as what section prints does.
func withoutMargin(added string, text []byte, h mdx.Heading) string {
	if h.Margin == "" {
		return added
	}
	first, lines := firstMargin(text, h), linesOf(added)
	hasHeading := false
	if rest, ok := strings.CutPrefix(added, first); ok {
		headings := mdx.Outline([]byte(strings.Join(unindent(lines, first, h.Margin), "")))
		hasHeading = rest != "" && len(headings) > 0 && headings[0].Line == 1
	}
	if hasHeading {
		return strings.Join(unindent(lines, first, h.Margin), "")
	}
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if _, ok := mdx.CutMargin(line, h.Margin); !ok || !strings.Contains(h.Margin, ">") && !strings.HasPrefix(line, h.Margin) {
			return added
		}
		break
	}
	return strings.Join(unindent(lines, h.Margin, h.Margin), "")
}

// withinMargin lets change edit a section as if it had no margin. The lines that it leaves alone keep their bytes.
func withinMargin(text []byte, h mdx.Heading, added string, change func([]byte, mdx.Heading, string) []byte) []byte {
	if h.Margin == "" {
		return change(text, h, added)
	}
	first, lines := firstMargin(text, h), linesOf(string(text[h.Start:h.End]))
	old := unindent(lines, first, h.Margin)
	bare := []byte(strings.Join(old, ""))
	body := len(strings.Join(old[:lineCount(text[h.Start:h.Body])], ""))
	changed := linesOf(withLineEnds(string(change(bare, mdx.Heading{Level: h.Level, Line: 1, Body: body, End: len(bare)}, added)), text, h.Start))
	if slices.Equal(old, changed) {
		return text
	}
	edited, isHead := slices.Clone(text[:h.Start]), true
	for i, line := range changed {
		isHead = isHead && i < len(old) && old[i] == line
		switch {
		case isHead:
			edited = append(edited, lines[i]...)
		case i == 0:
			edited = append(edited, first+line...)
		case strings.TrimRight(line, "\r\n") == "":
			edited = append(edited, strings.TrimRight(h.Margin, " ")+line...)
		default:
			edited = append(edited, h.Margin+line...)
		}
	}
	// A paragraph takes in the next line of text, even one with no margin.
	next, _, _ := bytes.Cut(text[h.End:], []byte("\n"))
	isOverrun := func(now mdx.Heading) bool { return now.Start == h.Start && now.End > len(edited) }
	whole := slices.Concat(edited, text[h.End:])
	switch {
	case continuesMargin(text, h) && startsHeading(text, h.End) && !startsHeading(whole, len(edited)):
		edited = append(edited, withLineEnds(strings.TrimRight(h.Margin, " ")+"\n", text, h.Start)...)
	case len(next) > 0 && !continuesMargin(text, h) && slices.ContainsFunc(mdx.Outline(whole), isOverrun):
		edited = append(edited, withLineEnds("\n", text, h.Start)...)
	}
	return append(edited, text[h.End:]...)
}

// continuesMargin reports whether the quote or item that holds a section goes on after it.
func continuesMargin(text []byte, h mdx.Heading) bool {
	next, _, _ := strings.Cut(string(text[h.End:]), "\n")
	_, ok := mdx.CutMargin(next, h.Margin)
	return ok && next != "" && (strings.HasSuffix(h.Margin, "> ") || strings.HasPrefix(next, h.Margin))
}

// deleteBeforeSibling deletes a section that more of its quote or item follows, which gets the item's marker.
func deleteBeforeSibling(text []byte, h mdx.Heading) []byte {
	rest, _ := mdx.CutMargin(string(text[h.End:]), h.Margin)
	return slices.Concat(text[:h.Start], []byte(firstMargin(text, h)), []byte(rest))
}

// runsOn reports whether what follows a section needs a blank line after the text that ends
// at an offset, once the section between them is gone. Only the next item of a list does not.
func runsOn(text []byte, offset int, h mdx.Heading) bool {
	next, _, _ := bytes.Cut(text[h.End:], []byte("\n"))
	isItem := strings.Trim(firstMargin(text, mdx.Heading{Start: h.End}), "> \t") != ""
	return len(bytes.TrimSpace(next)) > 0 && (!isItem || lineCount(text[offset:h.Start]) > 1)
}
