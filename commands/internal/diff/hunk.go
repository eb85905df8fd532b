package diff

import (
	"slices"
	"strconv"
	"strings"

	"lx/internal/base/linediff"
)

// hunkLine is a line with its newline, if any, marked ' ', '-' or '+'.
type hunkLine struct {
	mark byte
	text string
}

// hunk is one change with its context, whatever format it came in.
type hunk struct {
	old, new linediff.Span
	lines    []hunkLine
	heading  string
	// short says that the patch ended before the last lines of its context.
	short bool
}

func (h hunk) reversed() hunk {
	h.old, h.new, h.lines = h.new, h.old, slices.Clone(h.lines)
	for i, line := range h.lines {
		if line.mark != ' ' {
			h.lines[i].mark = '+' + '-' - line.mark
		}
	}
	return h
}

// without returns the lines of one side: the old without '+', the new without '-'.
func (h hunk) without(mark byte) (texts []string) {
	for _, line := range h.lines {
		if line.mark != mark {
			texts = append(texts, line.text)
		}
	}
	return texts
}

// context counts the unchanged lines at each end.
func (h hunk) context() (before, after int) {
	for before < len(h.lines) && h.lines[before].mark == ' ' {
		before++
	}
	for before+after < len(h.lines) && h.lines[len(h.lines)-1-after].mark == ' ' {
		after++
	}
	return before, after
}

// parsePair reads "A" or "A,B". Without B, second is -1.
func parsePair(text string) (first, second int, ok bool) {
	a, b, hasSecond := strings.Cut(text, ",")
	x, firstErr := strconv.ParseUint(a, 10, 31)
	y, secondErr := strconv.ParseUint(b, 10, 31)
	if !hasSecond {
		return int(x), -1, firstErr == nil
	}
	return int(x), int(y), firstErr == nil && secondErr == nil
}

// spanAt is count lines from line first, or the gap after that line if count is 0.
func spanAt(first, count int) linediff.Span {
	if count > 0 {
		first = max(first-1, 0)
	}
	return linediff.Span{Start: first, End: first + count}
}

func parseBounds(text string) (linediff.Span, bool) {
	first, last, ok := parsePair(text)
	return spanAt(first, max(last, first)-first+min(first, 1)), ok
}

func parseNormalHeader(line string) (old, added linediff.Span, action byte, ok bool) {
	i := strings.IndexAny(line, "acd")
	if i < 0 {
		return old, added, 0, false
	}
	old, oldOK := parseBounds(line[:i])
	added, newOK := parseBounds(strings.TrimRight(line[i+1:], "\r\n"))
	return old, added, line[i], oldOK && newOK
}

func (r *patchReader) hunk(s style) (hunk, error) {
	switch s {
	case styleUnified:
		return r.unifiedHunk()
	case styleContext:
		return r.contextHunk()
	}
	return r.normalHunk()
}

// takeText consumes a line after its mark, with any remark that it has no newline.
func (r *patchReader) takeText(markWidth int) string {
	line := r.peek(0)
	text := line[min(markWidth, len(line)-1):]
	if r.at++; strings.HasPrefix(r.peek(0), `\`) {
		r.at++
		return strings.TrimSuffix(text, "\n")
	}
	return text
}

// parseUnifiedRange reads "LINE,COUNT", or "LINE" for a count of one.
func parseUnifiedRange(text string) (linediff.Span, bool) {
	first, count, ok := parsePair(text)
	if count < 0 {
		count = 1
	}
	return spanAt(first, count), ok
}

// parseUnifiedHeader reads "@@ -OLD +NEW @@ HEADING".
func parseUnifiedHeader(line string) (h hunk, ok bool) {
	ranges, heading, closed := strings.Cut(strings.TrimPrefix(line, "@@ -"), "@@")
	oldText, newText, _ := strings.Cut(ranges, "+")
	old, oldOK := parseUnifiedRange(strings.TrimSpace(oldText))
	added, newOK := parseUnifiedRange(strings.TrimSpace(newText))
	return hunk{old: old, new: added, heading: strings.TrimRight(heading, "\r\n")}, closed && oldOK && newOK
}

func (r *patchReader) unifiedHunk() (hunk, error) {
	h, ok := parseUnifiedHeader(r.peek(0))
	if !ok {
		return h, r.malformed()
	}
	r.at++
	oldLeft, newLeft := h.old.Len(), h.new.Len()
	for oldLeft+newLeft > 0 && r.peek(0) != "" {
		mark := r.peek(0)[0]
		if mark == '\n' {
			mark = ' ' // An empty line of context, as --suppress-blank-empty and many editors leave it.
		}
		if mark == ' ' || mark == '-' {
			oldLeft--
		}
		if mark == ' ' || mark == '+' {
			newLeft--
		}
		if !strings.ContainsRune(" -+", rune(mark)) || oldLeft < 0 || newLeft < 0 {
			return h, r.malformed()
		}
		h.lines = append(h.lines, hunkLine{mark, r.takeText(1)})
	}
	// Trimming a patch's text takes empty lines of context off its end. Any other loss is an error.
	h.short = oldLeft+newLeft > 0
	if h.short && (oldLeft != newLeft || oldLeft > defaultContext || r.cut) {
		return h, r.malformed()
	}
	if before, _ := h.context(); before == len(h.lines) {
		return h, r.malformed() // It changes nothing.
	}
	h.old.End -= oldLeft
	h.new.End -= newLeft
	return h, nil
}

func (r *patchReader) normalHunk() (h hunk, err error) {
	var action byte
	h.old, h.new, action, _ = parseNormalHeader(r.peek(0))
	if r.at++; action == 'a' {
		h.old.Start = h.old.End
	} else if action == 'd' {
		h.new.Start = h.new.End
	}
	for i := range h.old.Len() + h.new.Len() {
		mark, prefix := byte('-'), "<"
		if i >= h.old.Len() {
			mark, prefix = '+', ">"
		}
		if i == h.old.Len() && strings.HasPrefix(r.peek(0), "---") {
			r.at++
		}
		if !strings.HasPrefix(r.peek(0), prefix) {
			return h, r.malformed()
		}
		h.lines = append(h.lines, hunkLine{mark, r.takeText(2)})
	}
	return h, nil
}

func (r *patchReader) contextHunk() (h hunk, err error) {
	h.heading = strings.TrimRight(strings.TrimLeft(r.peek(0), "*"), "\r\n")
	r.at++
	oldSpan, old, err := r.contextHalf("*** ", '-')
	if err != nil {
		return h, err
	}
	newSpan, added, err := r.contextHalf("--- ", '+')
	for len(old)+len(added) > 0 {
		switch {
		case len(old) > 0 && old[0].mark != ' ', len(added) == 0:
			h.lines, old = append(h.lines, old[0]), old[1:]
		case added[0].mark != ' ', len(old) == 0:
			h.lines, added = append(h.lines, added[0]), added[1:]
		default:
			h.lines, old, added = append(h.lines, old[0]), old[1:], added[1:]
		}
	}
	fit := func(span linediff.Span, count int) linediff.Span {
		if count == 0 {
			return spanAt(span.End, 0)
		}
		return spanAt(span.Start+1, count)
	}
	h.old, h.new = fit(oldSpan, len(h.without('+'))), fit(newSpan, len(h.without('-')))
	return h, err
}

// contextHalf reads one side of a context hunk, whose lines are left out if none changes.
func (r *patchReader) contextHalf(prefix string, changed byte) (span linediff.Span, lines []hunkLine, err error) {
	bounds, ok := strings.CutPrefix(r.peek(0), prefix)
	if ok {
		span, ok = parseBounds(strings.TrimRight(bounds, "*- \r\n"))
	}
	if !ok {
		return span, nil, r.malformed()
	}
	for r.at++; len(lines) < span.Len(); {
		switch line := r.peek(0); {
		case strings.HasPrefix(line, "  "), line == "\n" && len(lines) > 0:
			lines = append(lines, hunkLine{' ', r.takeText(2)})
		case len(line) > 1 && (line[0] == '!' || line[0] == changed) && isSpace(line[1]):
			lines = append(lines, hunkLine{changed, r.takeText(2)})
		case len(lines) == 0:
			return span, nil, nil
		default:
			return span, nil, r.malformed()
		}
	}
	return span, lines, nil
}
