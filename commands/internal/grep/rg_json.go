package grep

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"lx/commands/command"
)

// jsonStyle prints ripgrep's --json. It spells the bytes out, since encoding/json
// escapes more than ripgrep does, and bytes_printed counts them.
type jsonStyle struct{ *rgStyle }

func (j *jsonStyle) lines(s *search, start, end int, selected bool) {
	if s.begin() {
		s.out = append(appendEvent(s.out, "begin", s.name), "}}\n"...)
	}
	kind, body := "context", s.text[start:min(end+1, len(s.text))]
	if selected {
		kind = "match"
	}
	out := appendData(append(appendEvent(s.out, kind, s.name), `,"lines":`...), body)
	number := "null"
	if s.numbered {
		number = strconv.Itoa(s.lineNumber(start))
	}
	out = fmt.Appendf(out, `,"line_number":%s,"absolute_offset":%d,"submatches":[`, number, s.base+start)
	if selected != s.invert {
		out = j.appendMatches(out, s, start, end)
	}
	s.out = append(out, "]}}\n"...)
}

func (j *jsonStyle) appendMatches(out []byte, s *search, start, end int) []byte {
	var replaced []byte
	var replacements []span
	if j.replacement != nil {
		replaced, replacements = j.replacement.apply(s, start, min(end+1, len(s.text)))
		s.spans = nil
	}
	for i, match := range s.matches(start, end) {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendData(append(out, `{"match":`...), s.text[start+match.start:start+match.end])
		if j.replacement != nil {
			out = appendData(append(out, `,"replacement":`...), replaced[replacements[i].start:replacements[i].end])
		}
		out = fmt.Appendf(out, `,"start":%d,"end":%d}`, match.start, match.end)
	}
	return out
}

func (j *jsonStyle) finish(s *search) {
	if !s.begun {
		return
	}
	offset, found := "null", s.found
	if s.nulAt >= 0 {
		offset = strconv.Itoa(s.nulAt)
	}
	s.out = fmt.Appendf(appendEvent(s.out, "end", s.name),
		`,"binary_offset":%s,"stats":{"elapsed":{"secs":0,"nanos":0,"human":"0.000000s"},"searches":1,"searches_with_match":%d,`+
			`"bytes_searched":%d,"bytes_printed":%d,"matched_lines":%d,"matches":%d}}}`+"\n",
		offset, found.matchingFiles, found.bytesSearched, found.bytesPrinted, found.lines, found.matches)
}

func printJSONSummary(out *command.Output, total tally, elapsed time.Duration) {
	took := fmt.Sprintf(`{"human":"%.6fs","nanos":%d,"secs":%d}`, elapsed.Seconds(), elapsed%time.Second, elapsed/time.Second)
	out.Printf(`{"data":{"elapsed_total":%s,"stats":{"bytes_printed":%d,"bytes_searched":%d,"elapsed":%s,`+
		`"matched_lines":%d,"matches":%d,"searches":%d,"searches_with_match":%d}},"type":"summary"}`+"\n",
		took, total.bytesPrinted, total.bytesSearched, took, total.lines, total.matches, total.files, total.matchingFiles)
}

func appendEvent(out []byte, kind, name string) []byte {
	return appendData(fmt.Appendf(out, `{"type":"%s","data":{"path":`, kind), []byte(name))
}

// appendData writes text as a string, or in base64 if it is not UTF-8.
func appendData(out, text []byte) []byte {
	if !utf8.Valid(text) {
		return append(base64.StdEncoding.AppendEncode(append(out, `{"bytes":"`...), text), `"}`...)
	}
	out = append(out, `{"text":"`...)
	for _, b := range text {
		if b >= ' ' && b != '"' && b != '\\' {
			out = append(out, b)
		} else if at := strings.IndexByte("\"\\\b\f\n\r\t", b); at >= 0 {
			out = append(out, '\\', `"\bfnrt`[at])
		} else {
			out = fmt.Appendf(out, `\u%04x`, b)
		}
	}
	return append(out, `"}`...)
}
