package grep

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"
)

// rgStyle prints as ripgrep does.
type rgStyle struct {
	naming, headings, columns         when
	heading, showsColumn, offsets     bool
	onlyMatching, vimgrep             bool
	trims, preview, nulAfterName      bool
	includeZero, countsMatches, quiet bool
	maxColumns                        int
	matchField, contextField          string
	slash, newline                    string
	replacement                       *replacement
	colors                            rgColors
	palette                           palette
}

// excerpt is lines on their way out.
type excerpt struct {
	*search
	// body ends with its terminator, unless the file lacks one.
	body     []byte
	spans    []span
	start    int // of body in the search's text
	selected bool
}

func (r *rgStyle) explain(err error) string {
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Sprintf(" (os error %d)", int(number))
	}
	return ""
}

func (r *rgStyle) named(s *search) bool { return r.naming.or(!s.explicit) }

func (r *rgStyle) appendPath(out []byte, name string) []byte {
	if r.slash != "" {
		name = strings.ReplaceAll(name, "/", r.slash)
	}
	return r.palette.path.paint(out, name)
}

func (r *rgStyle) appendName(out []byte, name, separator string) []byte {
	if r.nulAfterName {
		separator = "\x00"
	}
	return append(r.appendPath(out, name), separator...)
}

func (r *rgStyle) lines(s *search, start, end int, selected bool) {
	if s.begin() && r.heading && r.named(s) {
		s.out = r.appendName(s.out, s.name, r.newline)
	}
	stop := min(end+1, len(s.text))
	e := excerpt{search: s, body: s.text[start:stop], start: start, selected: selected}
	switch {
	case selected == s.invert:
	case r.replacement != nil:
		e.body, e.spans = r.replacement.apply(s, start, stop)
	case r.palette.match.on != "" || r.showsColumn || r.vimgrep || r.onlyMatching || s.exhaustive:
		e.spans = s.matches(start, end)
	}
	switch {
	case s.multiline && selected:
		r.printSpanning(&e)
	case len(e.spans) == 0:
		r.printHead(&e, 0, 0, -1)
		r.printText(&e, span{0, len(e.body)}, nil)
	case r.onlyMatching || r.vimgrep:
		for i, match := range e.spans {
			r.printHead(&e, 0, match.start, match.start)
			if r.onlyMatching {
				r.printText(&e, match, e.spans[i:i+1])
			} else {
				r.printText(&e, span{0, len(e.body)}, e.spans[i:i+1])
			}
		}
	default:
		r.printHead(&e, 0, 0, e.spans[0].start)
		r.printText(&e, span{0, len(e.body)}, e.spans)
	}
}

// printSpanning prints the lines of matches that may span several.
func (r *rgStyle) printSpanning(e *excerpt) {
	spans, column := e.spans, -1
	if len(spans) > 0 {
		column = spans[0].start
	}
	for row, line := 0, (span{}); line.end < len(e.body); row++ {
		line = span{line.end, len(e.body)}
		if at := bytes.IndexByte(e.body[line.start:], e.terminator); at >= 0 {
			line.end = line.start + at + 1
		}
		for len(spans) > 0 && spans[0].end <= line.start && spans[0].start < line.start {
			spans = spans[1:]
		}
		if len(e.spans) > 0 && (r.onlyMatching || r.vimgrep) {
			r.printEachIn(e, row, line, spans)
			continue
		}
		r.printHead(e, row, line.start, column)
		r.printText(e, line, spans)
	}
}

// printEachIn prints a line for each match in one row of an excerpt.
func (r *rgStyle) printEachIn(e *excerpt, row int, line span, spans []span) {
	for i := 0; i < len(spans) && spans[i].start < line.end; i++ {
		match := spans[i]
		part := span{max(match.start, line.start), min(match.end, r.withoutEnding(e, line).end)}
		switch {
		case r.onlyMatching && part.start < part.end:
			r.printHead(e, row, match.start, match.start)
			r.printText(e, part, spans[i:i+1])
		case !r.onlyMatching && match.start >= line.start:
			r.printHead(e, row, line.start, match.start-line.start)
			r.printText(e, line, spans[i:i+1])
		}
	}
}

// printHead prints the fields before a row of an excerpt. A negative column is left out.
func (r *rgStyle) printHead(e *excerpt, row, offset, column int) {
	out, separator := e.out, r.contextField
	if e.selected {
		separator = r.matchField
	}
	if !r.heading && r.named(e.search) {
		out = r.appendName(out, e.name, separator)
	}
	if e.numbered {
		out = append(r.palette.line.paintNumber(out, e.lineNumber(e.start)+row, 0), separator...)
	}
	if r.showsColumn && column >= 0 {
		out = append(r.palette.column.paintNumber(out, column+1, 0), separator...)
	}
	if r.offsets {
		out = append(r.palette.column.paintNumber(out, e.base+e.start+offset, 0), separator...)
	}
	e.out = out
}

// printText prints a part of an excerpt as one line, and marks the spans in it.
func (r *rgStyle) printText(e *excerpt, part span, spans []span) {
	if r.trims {
		bare := r.withoutEnding(e, part)
		part.start = bare.end - len(bytes.TrimLeft(e.body[bare.start:bare.end], " \t\n\v\f\r"))
	}
	text := e.body[part.start:part.end]
	switch {
	case r.maxColumns > 0 && len(text) > r.maxColumns:
		r.printOmitted(e, part, spans)
	case len(spans) > 0 && (r.palette.match.on != "" || e.multiline):
		r.printMarked(e, r.withoutEnding(e, part), spans)
	default:
		if e.out = append(e.out, text...); len(text) > 0 && text[len(text)-1] == e.terminator {
			return
		}
	}
	e.out = append(e.out, r.newline...)
}

func (r *rgStyle) withoutEnding(e *excerpt, part span) span {
	text, ended := bytes.CutSuffix(e.body[part.start:part.end], []byte{e.terminator})
	if ended && r.newline == "\r\n" {
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	return span{part.start, part.start + len(text)}
}

// printMarked colours matches that touch as one.
func (r *rgStyle) printMarked(e *excerpt, part span, spans []span) {
	printed := part.start
	for i := 0; i < len(spans) && spans[i].start < part.end; i++ {
		start := max(spans[i].start, printed)
		for i+1 < len(spans) && spans[i+1].start == spans[i].end {
			i++
		}
		end := max(min(spans[i].end, part.end), start)
		e.out = r.palette.match.paintBytes(append(e.out, e.body[printed:start]...), e.body[start:end])
		printed = end
	}
	e.out = append(e.out, e.body[printed:part.end]...)
}

// printOmitted stands in for a line that -M finds too long.
func (r *rgStyle) printOmitted(e *excerpt, part span, spans []span) {
	switch {
	case r.preview:
		r.printPreview(e, part, spans)
	case len(e.spans) > 0 && !r.onlyMatching:
		e.out = fmt.Appendf(e.out, "[Omitted long line with %d matches]", len(e.spans))
	case e.selected:
		e.out = append(e.out, "[Omitted long matching line]"...)
	default:
		e.out = append(e.out, "[Omitted long context line]"...)
	}
}

func (r *rgStyle) printPreview(e *excerpt, part span, spans []span) {
	cut := part.start
	for left := r.maxColumns; left > 0 && cut < part.end; left-- {
		_, size := utf8.DecodeRune(e.body[cut:])
		if bytes.HasPrefix(e.body[cut:part.end], []byte("\r\n")) {
			size++
		}
		cut += size
	}
	r.printMarked(e, r.withoutEnding(e, span{part.start, cut}), spans)
	more := 0
	for _, match := range spans {
		if cut <= match.start && match.start < part.end {
			more++
		}
	}
	switch {
	case len(e.spans) == 0:
		e.out = append(e.out, " [... omitted end of long line]"...)
	case more == 1:
		e.out = append(e.out, " [... 1 more match]"...)
	default:
		e.out = fmt.Appendf(e.out, " [... %d more matches]", more)
	}
}

func (r *rgStyle) finish(s *search) {
	if s.report == reportLines {
		r.printBinaryNotice(s)
		return
	}
	if s.policy == binaryQuit && s.nulAt >= 0 {
		s.found.matchingFiles = 0
		return
	}
	count := s.selected
	if r.countsMatches {
		count = s.found.matches
	}
	switch {
	case s.report == reportCount && (s.selected > 0 || r.includeZero):
		if r.named(s) {
			s.out = r.appendName(s.out, s.name, ":")
		}
		s.out = append(strconv.AppendInt(s.out, int64(count), 10), r.newline...)
	case s.report == reportMatching && s.selected > 0, s.report == reportLacking && s.selected == 0:
		if s.found.listed++; !r.quiet {
			s.out = r.appendName(s.out, s.name, r.newline)
		}
	}
}

func (r *rgStyle) printBinaryNotice(s *search) {
	if s.nulAt < 0 || s.selected == 0 {
		return
	}
	if s.begin(); r.named(s) {
		s.out = append(r.appendPath(s.out, s.name), ": "...)
	}
	what := "binary file matches"
	if s.policy == binaryQuit {
		what = "WARNING: stopped searching binary file after match"
	}
	s.out = fmt.Appendf(s.out, "%s (found \"\\0\" byte around offset %d)\n", what, s.nulAt)
}
