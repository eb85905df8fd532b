package mdx

import (
	"strings"
	"unicode/utf8"
)

func (w *textWriter) literal(s string) {
	if w.escaped == "" {
		w.write(strings.ReplaceAll(s, "\r", "&#13;"))
		return
	}
	for i := range len(s) {
		if s[i] == '\r' {
			w.write("&#13;")
			continue
		}
		if isPunct(s[i]) && strings.IndexByte(w.escaped, s[i]) >= 0 && (w.always || couldBeMarkup(s, i)) {
			w.buf = append(w.buf, '\\')
		}
		w.buf = append(w.buf, s[i])
	}
}

// couldBeMarkup reports whether the byte at i could start markup.
func couldBeMarkup(s string, i int) bool {
	last := i+1 == len(s)
	switch s[i] {
	case '\\':
		return last || s[i+1] < utf8.RuneSelf && !isAlnum(s[i+1]) || (i == 0 || s[i-1] == '\n') && startsNumbered(s[i+1:])
	case '&':
		return isEntity(s[i:])
	case '!':
		return last
	case '<':
		_, isLink := autolink(s[i:])
		inline, isInline := inlineTag(s[i:])
		block, isBlock := blockTag(s[i:])
		return isLink || isInline && !inline.closing || isBlock && block.closing
	case '*', '_', '~':
		if i > 0 && s[i-1] == s[i] {
			return false
		}
		canOpen, _ := flanking(s, i, runLength(s[i:]))
		return canOpen
	}
	return true
}

// guard keeps written text from being read as the syntax of a block.
func (w *textWriter) guard(s string) string {
	if text, attrs := cutSuffixAttrs(s, w.of); attrs != nil {
		brace := len(text) + strings.IndexByte(s[len(text):], '{')
		s = s[:brace] + `\` + s[brace:]
	}
	if w.oneLine {
		s = strings.ReplaceAll(s, "\n", "<br>")
		if end := len(s) - 1; isBlank(s[end]) {
			s = s[:end] + characterReference(rune(s[end]))
		} else if at := closingHashes(s); at < len(s) && w.of.level() > 0 {
			s = s[:at] + `\` + s[at:]
		} else if w.startsLine && (len(s)-len(strings.TrimRight(s, `\`)))%2 == 1 {
			s += `\` // a closing tag follows
		}
	}
	if !strings.Contains(s, "\n") {
		return w.guardLine(s, true)
	}
	lines := visibleLines(s)
	for i, line := range lines {
		lines[i] = w.guardLine(line, i == 0)
	}
	return strings.Join(lines, "\n")
}

// visibleLines splits s into lines, but writes <br> around a blank one, which
// would end the paragraph.
func visibleLines(s string) []string {
	var lines []string
	parts := strings.Split(s, "\n")
	for start, i := 0, 1; i <= len(parts); i++ {
		if i == len(parts) || trimLeft(parts[i-1]) != "" && trimLeft(parts[i]) != "" {
			lines, start = append(lines, strings.Join(parts[start:i], "<br>")), i
		}
	}
	return lines
}

func (w *textWriter) guardLine(line string, first bool) string {
	if r, size := utf8.DecodeRuneInString(line); isBlank(line[0]) || r == '\uFEFF' {
		return characterReference(r) + line[size:]
	}
	_, _, isTaskBox := cutTaskBox(line)
	joinsMarker := first && w.of.isItem() && (isTaskBox || line[0] == '-' && isRule("-"+line))
	if w.startsLine && (joinsMarker || startsBlock(line, !first) || w.hasAttrs && startsBlock(line+" {}", !first)) {
		return `\` + line
	}
	return line
}
