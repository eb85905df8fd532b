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
	has := func(b byte) bool { return strings.IndexByte(w.escaped, b) >= 0 }
	for i := 0; i < len(s); i++ {
		if (s[i] == '$' || s[i] == '\\') && !has('$') {
			if size := formulaAt(s, i); size > 0 {
				w.write(strings.ReplaceAll(s[i:i+size], "\r", "&#13;"))
				i += size - 1
				continue
			}
		}
		if s[i] == '\r' || s[i] == ']' && has(']') && has('[') { // A pair \[ and \] could make a formula.
			w.write(characterReference(rune(s[i])))
			continue
		}
		if isPunct(s[i]) && has(s[i]) && (w.always || couldBeMarkup(s, i)) {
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
		_, url := autolink(s[i:], false)
		inline, isInline := inlineTag(s[i:])
		block, isBlock := blockTag(s[i:])
		return url != "" || isInline && !inline.closing || isBlock && (block.closing && !block.html || startsTable(block, s[i:])) || strings.HasPrefix(s[i:], "<!--")
	case '{':
		return strings.HasPrefix(s[i:], "{/*")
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
		} else if w.afterTag && (len(s)-len(strings.TrimRight(s, `\`)))%2 == 1 {
			s += `\` // a closing tag follows
		}
	}
	s = w.guardLines(s)
	if w.startsLine && s[0] == '[' && (startsDefinition(s) || w.hasAttrs && startsDefinition(s+" {}")) {
		return `\` + s
	}
	return s
}

func startsDefinition(s string) bool {
	_, size := readDefinition(s)
	return size > 0
}

func (w *textWriter) guardLines(s string) string {
	if !strings.Contains(s, "\n") {
		return w.guardLine(s, true)
	}
	var lines []string
	for s != "" {
		line, rest := w.cutFormula(s, len(lines) == 0)
		if line == "" {
			line, rest = cutVisibleLine(s)
			line = w.guardLine(line, len(lines) == 0)
		}
		lines, s = append(lines, line), rest
	}
	return strings.Join(lines, "\n")
}

// cutFormula splits off the lines of a formula that s starts with, which need no guard.
func (w *textWriter) cutFormula(s string, first bool) (formula, rest string) {
	line, rest, _ := strings.Cut(s, "\n")
	n := displayAt(line, rest).lines
	if n == 0 || w.guardStart(line, first) != line || first && line[0] == '[' {
		return "", s
	}
	more := false
	for range n {
		_, rest, more = strings.Cut(rest, "\n")
	}
	if next, _, _ := strings.Cut(rest, "\n"); more && trimLeft(next) == "" {
		return "", s
	}
	return strings.TrimSuffix(s[:len(s)-len(rest)], "\n"), rest
}

// cutVisibleLine splits off a line, but writes <br> around a blank one, which
// would end the paragraph.
func cutVisibleLine(s string) (line, rest string) {
	last, rest, more := strings.Cut(s, "\n")
	for more {
		next, after, evenMore := strings.Cut(rest, "\n")
		if trimLeft(last) != "" && trimLeft(next) != "" {
			return strings.ReplaceAll(s[:len(s)-len(rest)-1], "\n", "<br>"), rest
		}
		last, rest, more = next, after, evenMore
	}
	return strings.ReplaceAll(s, "\n", "<br>"), ""
}

// guardLine also keeps a line from opening a formula that a later block would close.
func (w *textWriter) guardLine(line string, first bool) string {
	line = w.guardStart(line, first)
	if !w.startsLine {
		return line
	}
	if displayCloser(line) == `\]` {
		line = "&#91;" + line[2:]
	}
	if displayCloser(line) == endEnvironment {
		line = `\` + line
	}
	if displayCloser(line) == "$$" {
		line = strings.Replace(line, "$$", `\$$`, 1)
	}
	return line
}

func (w *textWriter) guardStart(line string, first bool) string {
	if r, size := utf8.DecodeRuneInString(line); isBlank(line[0]) || r == '\uFEFF' {
		return characterReference(r) + line[size:]
	}
	_, _, isTaskBox := cutTaskBox(line)
	joinsMarker := first && w.of.isItem() && (isTaskBox || line[0] == '-' && isRule("-"+line))
	if w.afterTag && startsElement(line) ||
		w.startsLine && (joinsMarker || startsBlock(line, !first) || w.hasAttrs && startsBlock(line+" {}", !first)) {
		return `\` + line
	}
	return line
}
