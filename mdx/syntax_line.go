package mdx

import (
	"strconv"
	"strings"
)

// This file recognises the start of each kind of block, in a line whose indent
// is gone. The parser, the renderer's escaping and the scanners all ask here.

const (
	byteOrderMark = "\uFEFF"
	tabWidth      = 4
	codeIndent    = 4
)

// cutLine splits off the first line, without its ending.
func cutLine(s string) (line, rest string) {
	line, rest, _ = strings.Cut(s, "\n")
	for line != "" && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line, rest
}

func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isWhite(b byte) bool  { return isBlank(b) || b == '\n' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isAlnum(b byte) bool  { return isDigit(b) || isLetter(b) }
func isPunct(b byte) bool  { return ' ' < b && b < 0x7f && !isAlnum(b) }

func trimLeft(s string) string {
	for s != "" && isBlank(s[0]) {
		s = s[1:]
	}
	return s
}

func trimLeftSpace(s string) string {
	for s != "" && isWhite(s[0]) {
		s = s[1:]
	}
	return s
}

func trimRight(s string) string {
	for s != "" && isBlank(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func trim(s string) string { return trimLeft(trimRight(s)) }

// runLength counts how often the first byte of s repeats.
func runLength(s string) int {
	n := 0
	for n < len(s) && s[n] == s[0] {
		n++
	}
	return n
}

// columnAfter returns the column that the blanks reach when they start at from.
func columnAfter(from int, blanks string) int {
	for i := range len(blanks) {
		if from++; blanks[i] == '\t' {
			from += (tabWidth - from%tabWidth) % tabWidth
		}
	}
	return from
}

// cutIndent returns the width of a line's indent, and what follows it.
func cutIndent(line string) (width int, rest string) {
	rest = trimLeft(line)
	return columnAfter(0, line[:len(line)-len(rest)]), rest
}

// dedent removes up to width columns of indent, and reports if it had as many.
func dedent(line string, width int) (string, bool) {
	column := 0
	for column < width && line != "" && isBlank(line[0]) {
		column, line = columnAfter(column, line[:1]), line[1:]
	}
	if column > width {
		line = strings.Repeat(" ", column-width) + line
	}
	return line, column >= width
}

// cutQuote removes the mark of a quote. With its space that takes half of a tab
// after it, unless the tab belongs to verbatim text.
func cutQuote(s string, verbatim bool) (string, bool) {
	rest, ok := strings.CutPrefix(s, ">")
	content, spaced := strings.CutPrefix(rest, " ")
	if ok && strings.HasPrefix(content, "\t") && (!spaced || !verbatim) {
		return "  " + content[1:], true
	}
	return content, ok
}

func openingFence(s string) (marker, info string, ok bool) {
	if !strings.HasPrefix(s, "```") && !strings.HasPrefix(s, "~~~") {
		return "", "", false
	}
	n := runLength(s)
	return s[:n], trim(s[n:]), s[0] == '~' || !strings.Contains(s[n:], "`")
}

func closesFence(s, marker string) bool {
	rest, ok := strings.CutPrefix(s, marker)
	return ok && trimLeft(strings.TrimLeft(rest, marker[:1])) == ""
}

// atxHeading returns the level and text of a # heading, or level 0.
func atxHeading(s string) (level int, text string) {
	if s == "" || s[0] != '#' {
		return 0, ""
	}
	level = runLength(s)
	if level > 6 || level < len(s) && !isBlank(s[level]) {
		return 0, ""
	}
	text = trim(s[level:])
	return level, trimRight(text[:closingHashes(text)])
}

// closingHashes returns where the optional #s at a heading's end start.
func closingHashes(text string) int {
	if n := len(strings.TrimRight(text, "#")); n == 0 || isBlank(text[n-1]) {
		return n
	}
	return len(text)
}

// underlineLevel returns the level of heading that a line of = or - makes, or 0.
func underlineLevel(s string) int {
	if s == "" || s[0] != '=' && s[0] != '-' || trimLeft(s[runLength(s):]) != "" {
		return 0
	}
	if s[0] == '=' {
		return 1
	}
	return 2
}

func isRule(s string) bool {
	if s == "" || s[0] != '-' && s[0] != '*' && s[0] != '_' {
		return false
	}
	marks := 0
	for i := range len(s) {
		if s[i] == s[0] {
			marks++
		} else if !isBlank(s[i]) {
			return false
		}
	}
	return marks >= 3
}

// listMarker is the start of a list item.
type listMarker struct {
	text   string // "-" or "12."
	number int    // -1 for a bullet
	rest   string // what follows the marker, blanks included
}

// maxListStart keeps "2024. A good year" a paragraph: a list stores no number.
const maxListStart = 999

func numberMarker(n int) string { return strconv.Itoa(n) + "." }

func cutListMarker(s string) (listMarker, bool) {
	n := 0
	for n < len(s) && n < 9 && isDigit(s[n]) {
		n++
	}
	if n == len(s) || n+1 < len(s) && !isBlank(s[n+1]) {
		return listMarker{}, false
	}
	m := listMarker{s[:n+1], -1, s[n+1:]}
	if n == 0 {
		return m, s[0] == '-' || s[0] == '*' || s[0] == '+'
	}
	m.number, _ = strconv.Atoi(s[:n])
	return m, s[n] == '.' || s[n] == ')'
}

// interrupts reports whether the item may start in the middle of a paragraph.
func (m listMarker) interrupts() bool {
	return (m.number == -1 || m.number == 1) && trimLeft(m.rest) != ""
}

// content returns the item's first line, and the column that it starts in.
func (m listMarker) content(indent int) (column int, line string) {
	end, line := indent+len(m.text), trimLeft(m.rest)
	if line == "" {
		return end + 1, ""
	}
	if column = columnAfter(end, m.rest[:len(m.rest)-len(line)]); column-end > codeIndent {
		return end + 1, m.rest[1:]
	}
	return column, line
}

func cutTaskBox(s string) (done bool, rest string, ok bool) {
	if len(s) < 3 || s[0] != '[' || s[2] != ']' || len(s) > 3 && !isBlank(s[3]) {
		return false, "", false
	}
	return s[1] != ' ', trimLeft(s[3:]), s[1] == ' ' || s[1] == 'x' || s[1] == 'X'
}

// imageLine reads ![caption](file_id) when it is alone on its line.
func imageLine(s string) (caption, fileID string, ok bool) {
	s, ok = strings.CutPrefix(s, "![")
	if !ok {
		return "", "", false
	}
	caption, rest, _ := strings.Cut(s, "](")
	fileID, ok = strings.CutSuffix(trimRight(rest), ")")
	return caption, fileID, ok && fitsImageLine(caption, fileID)
}

func fitsImageLine(caption, fileID string) bool {
	for i := range len(fileID) {
		if b := fileID[i]; !isAlnum(b) && b != '-' && b != '_' {
			return false
		}
	}
	return !strings.ContainsAny(caption, "[]\r\n") && !strings.Contains(caption, "</")
}

// delimiterRow returns the alignments in the line below a table's header.
func delimiterRow(s string) []string {
	if strings.TrimLeft(s, "|:- \t") != "" || !strings.Contains(s, "|") {
		return nil
	}
	cells := splitRow(s)
	for i, cell := range cells {
		cell, left := strings.CutPrefix(cell, ":")
		cell, right := strings.CutSuffix(cell, ":")
		switch {
		case cell == "" || strings.Trim(cell, "-") != "":
			return nil
		case left && right:
			cells[i] = "center"
		case right:
			cells[i] = "right"
		default:
			cells[i] = ""
		}
	}
	return cells
}

// startsElement reports whether a line would be read as anything but text, even after a tag.
func startsElement(s string) bool {
	_, _, isImage := imageLine(s)
	t, isTag := blockTag(s)
	return isImage || isTag && (!t.html || !t.closing) || rawCloser(s) != ""
}

// startsBlock reports whether a line would be read as anything but text.
func startsBlock(s string, inParagraph bool) bool {
	if s == "" || !isPunct(s[0]) && !isDigit(s[0]) {
		return false
	}
	if m, ok := cutListMarker(s); ok && m.number <= maxListStart && (!inParagraph || m.interrupts()) {
		return true
	}
	level, _ := atxHeading(s)
	_, _, isFence := openingFence(s)
	if s[0] == '>' || level > 0 || isFence || isRule(s) || startsElement(s) {
		return true
	}
	return inParagraph && (underlineLevel(s) > 0 || delimiterRow(s) != nil)
}
