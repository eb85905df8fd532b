package grep

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/vfs"
)

// grepStyle prints as GNU grep does.
type grepStyle struct {
	naming                                    when
	onlyMatching, offsets, tabs, nulAfterName bool
	// checksEncoding withholds lines that are not UTF-8.
	checksEncoding bool
	colors         grepColors
}

type grepColors struct {
	selectedMatch, contextMatch, selectedLine, contextLine color
	name, number, offset, separator                        color
	// enabled says that there is colour at all; reversed swaps the lines' colours under -v.
	enabled, reversed bool
}

// parseGrepColors reads the variables GREP_COLOR and GREP_COLORS.
func parseGrepColors(match, list string) grepColors {
	match = cmp.Or(match, "01;31")
	codes := map[string]string{"ms": match, "mc": match, "fn": "35", "ln": "32", "bn": "32", "se": "36"}
	for entry := range strings.SplitSeq(list, ":") {
		name, code, _ := strings.Cut(entry, "=")
		if strings.Trim(code, "0123456789;") != "" {
			break
		}
		if codes[name] = code; name == "mt" {
			codes["ms"], codes["mc"] = code, code
		}
	}
	erase := "\x1b[K"
	if _, ok := codes["ne"]; ok {
		erase = ""
	}
	of := func(name string) color {
		if codes[name] == "" {
			return color{}
		}
		return color{"\x1b[" + codes[name] + "m" + erase, "\x1b[m" + erase}
	}
	_, reversed := codes["rv"]
	return grepColors{of("ms"), of("mc"), of("sl"), of("cx"), of("fn"), of("ln"), of("bn"), of("se"), true, reversed}
}

func (g *grepStyle) explain(error) string { return "" }

func (g *grepStyle) lines(s *search, start, end int, selected bool) {
	s.begin()
	separator, matchColor := "-", &g.colors.contextMatch
	if selected {
		separator, matchColor = ":", &g.colors.selectedMatch
	}
	line, matches := s.text[start:end], selected != s.invert
	if g.onlyMatching {
		if matches {
			g.printMatches(s, start, end, separator, matchColor)
		}
		return
	}
	if !g.printHead(s, start, 0, line, separator) {
		return
	}
	if g.colors.enabled {
		line = g.printColored(s, start, end, selected, matchColor)
	}
	s.out = append(append(s.out, line...), s.terminator)
}

func (g *grepStyle) printMatches(s *search, start, end int, separator string, matchColor *color) {
	for _, match := range s.matches(start, end) {
		text := s.text[start+match.start : start+match.end]
		if len(text) > 0 && g.printHead(s, start, match.start, text, separator) {
			s.out = append(matchColor.paintBytes(s.out, text), s.terminator)
		}
	}
}

// printColored prints a line but for a final carriage return, which it returns.
func (g *grepStyle) printColored(s *search, start, end int, selected bool, matchColor *color) (rest []byte) {
	lineColor := &g.colors.contextLine
	if selected != (s.invert && g.colors.reversed) {
		lineColor = &g.colors.selectedLine
	}
	line, printed := s.text[start:end], 0
	if selected != s.invert && matchColor.on != "" {
		for _, match := range s.matches(start, end) {
			if match.end > match.start {
				s.out = append(append(s.out, lineColor.on...), line[printed:match.start]...)
				s.out, printed = matchColor.paintBytes(s.out, line[match.start:match.end]), match.end
			}
		}
	}
	tail := bytes.TrimSuffix(line[printed:], []byte("\r"))
	s.out = lineColor.paintBytes(s.out, tail)
	return line[printed+len(tail):]
}

// printHead prints what comes before text, which is column bytes into the line
// at start. It reports whether text is fit to print.
func (g *grepStyle) printHead(s *search, start, column int, text []byte, separator string) bool {
	if g.checksEncoding && !utf8.Valid(text) {
		s.withheld = true
		return false
	}
	out, width := s.out, 0
	if g.tabs {
		width = numberWidth(s)
	}
	if g.naming.or(!s.explicit) {
		out = g.appendName(out, s.name, separator)
	}
	if s.numbered {
		out = g.colors.separator.paint(g.colors.number.paintNumber(out, s.lineNumber(start), width), separator)
	}
	if g.offsets {
		out = g.colors.separator.paint(g.colors.offset.paintNumber(out, s.base+start+column, width), separator)
	}
	if g.tabs && len(out) > len(s.out) && len(text) > 0 {
		out = append(out, '\t')
	}
	s.out = out
	return true
}

func (g *grepStyle) appendName(out []byte, name, separator string) []byte {
	out = g.colors.name.paint(out, name)
	switch {
	case g.nulAfterName:
		return append(out, 0)
	case separator == "\n":
		return append(out, '\n')
	}
	return g.colors.separator.paint(out, separator)
}

// numberWidth is the digits of the largest number that the file's size allows.
func numberWidth(s *search) int {
	if s.width > 0 {
		return s.width
	}
	largest := int64(math.MaxInt64 - 1)
	if !s.stream {
		if info, err := s.call.FS.Stat(s.path); err == nil {
			largest, _ = vfs.Size(info) // The file has been read, so its size is known.
		}
	}
	if s.numbered {
		largest++
	}
	s.width = len(strconv.FormatInt(largest, 10))
	return s.width
}

func (g *grepStyle) finish(s *search) {
	if s.policy == binaryQuit && s.nulAt >= 0 {
		s.selected, s.found.matchingFiles = 0, 0
	}
	switch {
	case s.report == reportCount:
		if g.naming.or(!s.explicit) {
			s.out = g.appendName(s.out, s.name, ":")
		}
		s.out = append(strconv.AppendInt(s.out, int64(s.selected), 10), '\n')
	case s.report == reportMatching && s.selected > 0, s.report == reportLacking && s.selected == 0:
		s.out = g.appendName(s.out, s.name, "\n")
	case s.withheld && s.policy == binarySplit:
		s.notify(warning("binary file matches"))
	}
}
