package awk

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

const (
	allFields  = math.MaxInt
	manyFields = 1 << 16
)

// span is where a field lies in its text.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

type splitMode uint8

const (
	atBlanks splitMode = iota
	atByte
	atPattern
	byPattern
	byCharacter
	byWidth
)

// splitter is a way to find fields.
type splitter struct {
	mode      splitMode
	separator byte
	pattern   *pattern
	// columns holds, for each field, the characters to skip and to take.
	columns [][2]int
}

// splitterFor reads a value of FS.
func (m *machine) splitterFor(separator value) splitter {
	switch source := m.toText(separator); {
	case source == "":
		return splitter{mode: byCharacter}
	case separator.kind == kindRegex || len(source) > 1:
		return splitter{mode: atPattern, pattern: m.patternOf(source)}
	case source == " ":
		return splitter{mode: atBlanks}
	default:
		return splitter{mode: atByte, separator: source[0]}
	}
}

// useFields makes FS, FPAT or FIELDWIDTHS govern the records to come.
func (m *machine) useFields(governor string) {
	setting := m.global(governor).value
	var s splitter
	switch governor {
	case "FPAT":
		s = splitter{mode: byPattern, pattern: m.patternOf(m.toText(setting))}
	case "FIELDWIDTHS":
		s = splitter{mode: byWidth, columns: m.parseWidths(m.toText(setting))}
	default:
		if s = m.splitterFor(setting); s.mode == atByte && m.toText(m.rs.value) == "" {
			// In a paragraph, a newline separates fields too.
			s = splitter{mode: atPattern, pattern: m.patternOf(`[\n\x` + strconv.FormatUint(uint64(s.separator), 16) + "]")}
		}
	}
	m.record.governor, m.record.nextSplitter = governor, &s
	m.element(m.procinfo, textKey("FS")).value = text(governor)
}

func (m *machine) parseWidths(list string) (columns [][2]int) {
	for i, item := range strings.Fields(list) {
		skipText, widthText, skips := strings.Cut(item, ":")
		if !skips {
			skipText, widthText = "0", item
		}
		if widthText == "*" {
			widthText = strconv.Itoa(maxIndex)
		}
		skip, skipErr := strconv.ParseUint(skipText, 10, 31)
		width, widthErr := strconv.ParseUint(widthText, 10, 31)
		if skipErr != nil || widthErr != nil || width == 0 {
			m.fatalf("invalid FIELDWIDTHS value, for field %d, near `%s'", i+1, item)
		}
		columns = append(columns, [2]int{int(skip), int(width)})
	}
	return columns
}

// split adds to the fields found so far, until it has those wanted or all of them.
func (m *machine) split(s *splitter, text string, spans []span, wanted int) (found []span, complete bool) {
	// A long text is split in stages, each within the memory limit.
	for len(text) > manyFields && wanted > 2*len(spans)+manyFields {
		if spans, complete = m.splitSome(s, text, spans, 2*len(spans)+manyFields); complete {
			return spans, true
		}
		m.charge(2 * cellBytes * len(spans))
	}
	return m.splitSome(s, text, spans, wanted)
}

func (m *machine) splitSome(s *splitter, text string, spans []span, wanted int) (found []span, complete bool) {
	switch {
	case text == "":
	case s.mode == atBlanks:
		return splitAtBlanks(text, spans, wanted)
	case s.mode == atByte:
		return splitAtByte(text, s.separator, spans, wanted)
	case s.mode == atPattern:
		return m.splitAtPattern(text, s.pattern, spans, wanted)
	case s.mode == byPattern:
		spans = m.splitByPattern(text, s.pattern, spans)
	case s.mode == byCharacter:
		m.charge(len(text) * cellBytes / 2)
		for start := 0; start < len(text); start = spans[len(spans)-1].end {
			spans = append(spans, span{start, m.skipCharacters(text, start, 1)})
		}
	default:
		end := 0
		for _, column := range s.columns {
			if end < len(text) {
				start := m.skipCharacters(text, end, column[0])
				end = m.skipCharacters(text, start, column[1])
				spans = append(spans, span{start, end})
			}
		}
	}
	return spans, true
}

func lastEnd(spans []span) int {
	if len(spans) == 0 {
		return 0
	}
	return spans[len(spans)-1].end
}

func isBlank(b byte) bool { return b <= ' ' && (b == ' ' || b == '\t' || b == '\n') }

func splitAtBlanks(text string, spans []span, wanted int) (found []span, complete bool) {
	for i := lastEnd(spans); len(spans) < wanted; {
		for i < len(text) && isBlank(text[i]) {
			i++
		}
		if i == len(text) {
			return spans, true
		}
		start := i
		for i = skipVisible(text, i); i < len(text) && !isBlank(text[i]); {
			i++
		}
		spans = append(spans, span{start, i})
	}
	return spans, false
}

// skipVisible passes bytes above the space, eight at a time. It may stop early.
func skipVisible(text string, i int) int {
	const ones = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
		if low := (word - ones*'!') &^ word & (ones * 0x80); low != 0 {
			return i + bits.TrailingZeros64(low)/8
		}
	}
	return i
}

func splitAtByte(text string, separator byte, spans []span, wanted int) (found []span, complete bool) {
	for start := lastEnd(spans) + min(len(spans), 1); len(spans) < wanted; {
		length := strings.IndexByte(text[start:], separator)
		if length < 0 {
			return append(spans, span{start, len(text)}), true
		}
		spans = append(spans, span{start, start + length})
		start += length + 1
	}
	return spans, false
}

func (m *machine) splitAtPattern(text string, separator *pattern, spans []span, wanted int) (found []span, complete bool) {
	start := 0
	if len(spans) > 0 {
		_, start = m.findNonEmpty(separator, text, lastEnd(spans))
	}
	// Taking up the search again costs a match, so it goes further each time.
	for wanted = max(wanted, 4*len(spans)); len(spans) < wanted; {
		end, next := m.findNonEmpty(separator, text, start)
		if end < 0 {
			return append(spans, span{start, len(text)}), true
		}
		spans, start = append(spans, span{start, end}), next
	}
	return spans, false
}

// splitByPattern takes each match as a field, but for an empty one right after a field.
func (m *machine) splitByPattern(text string, field *pattern, spans []span) []span {
	for groups := range m.matches(field, text, false) {
		if len(spans) == cap(spans) {
			m.charge(2 * cellBytes * len(spans))
		}
		spans = append(spans, span{groups[0], groups[1]})
	}
	return spans
}

// splitInto is split and patsplit. separators may be nil.
func (m *machine) splitInto(s *splitter, text string, fields, separators *array) int {
	m.spans, _ = m.split(s, text, m.spans[:0], allFields)
	if len(m.spans) >= cap(fields.dense) {
		m.charge(cellBytes * len(m.spans))
	}
	elements := fields.reset(len(m.spans))
	for i, field := range m.spans {
		elements[i] = cell{value: input(field.of(text))}
	}
	if separators == nil {
		return len(elements)
	}
	separators.reset(0)
	for i := range len(elements) + 1 {
		gap := span{lastEnd(m.spans[:i]), len(text)}
		if i < len(elements) {
			gap.end = m.spans[i].start
		}
		if inner := i > 0 && i < len(elements); inner || gap.start < gap.end || s.mode == byPattern && text != "" {
			m.element(separators, key{index: i}).value = input(gap.of(text))
		}
	}
	return len(elements)
}
