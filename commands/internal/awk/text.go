package awk

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// texts counts characters. It remembers the last long strings, so that a loop over one's characters is linear.
type texts struct {
	// bytes makes each byte a character, as LC_ALL=C does.
	bytes  bool
	recent [2]measured
}

// measured is a string with its length, and the byte offset of the character last asked for.
type measured struct {
	text                  string
	length, index, offset int
}

const shortText = 64

func isASCII(s string) bool {
	var bits byte
	for ; len(s) >= 8 && bits < utf8.RuneSelf; s = s[8:] {
		bits |= s[0] | s[1] | s[2] | s[3] | s[4] | s[5] | s[6] | s[7]
	}
	for i := 0; i < len(s) && bits < utf8.RuneSelf; i++ {
		bits |= s[i]
	}
	return bits < utf8.RuneSelf
}

func (m *machine) countCharacters(s string) int {
	if m.texts.bytes || isASCII(s) {
		return len(s)
	}
	return utf8.RuneCountInString(s)
}

func (m *machine) remember(s string) *measured {
	recent := &m.texts.recent
	for i := range recent {
		if recent[i].text == s {
			recent[i].text = s // The same bytes at the same address compare at once.
			return &recent[i]
		}
	}
	for i := range recent {
		// A string that has grown since is counted from where it ended.
		if t := &recent[i]; t.text != "" && strings.HasPrefix(s, t.text) && utf8.RuneStart(s[len(t.text)]) {
			t.text, t.length = s, t.length+m.countCharacters(s[len(t.text):])
			return t
		}
	}
	recent[1], recent[0] = recent[0], measured{text: s, length: m.countCharacters(s)}
	return &recent[0]
}

func (m *machine) length(s string) int {
	if len(s) <= shortText {
		return m.countCharacters(s)
	}
	return m.remember(s).length
}

// skipCharacters is the offset count characters on, or the end of s.
func (m *machine) skipCharacters(s string, offset, count int) int {
	if count >= len(s)-offset {
		return len(s)
	}
	if m.texts.bytes || isASCII(s[offset:offset+count]) {
		return offset + count
	}
	for ; count > 0 && offset < len(s); count-- {
		_, size := utf8.DecodeRuneInString(s[offset:])
		offset += size
	}
	return offset
}

// substring takes count characters, from index counted from 0.
func (m *machine) substring(s string, index, count int) string {
	if count <= 0 {
		return ""
	}
	start := 0
	if index <= shortText {
		start = m.skipCharacters(s, 0, index)
	} else {
		start = m.seek(m.remember(s), index)
	}
	return s[start:m.skipCharacters(s, start, count)]
}

func (m *machine) seek(t *measured, index int) (offset int) {
	if index = min(index, t.length); t.length == len(t.text) {
		return index
	}
	for ; t.index > index; t.index-- {
		_, size := utf8.DecodeLastRuneInString(t.text[:t.offset])
		t.offset -= size
	}
	t.index, t.offset = index, m.skipCharacters(t.text, t.offset, index-t.index)
	return t.offset
}

func (m *machine) index(s, part string) int {
	if m.ignoreCase {
		s, part = m.lower(s), m.lower(part)
	}
	if offset := strings.Index(s, part); offset >= 0 {
		return m.countCharacters(s[:offset]) + 1
	}
	return 0
}

func (m *machine) lower(s string) string { return m.changeCase(s, strings.ToLower, unicode.ToLower) }
func (m *machine) upper(s string) string { return m.changeCase(s, strings.ToUpper, unicode.ToUpper) }

// changeCase leaves bytes that are not UTF-8 as they are, which package strings does not.
func (m *machine) changeCase(s string, whole func(string) string, one func(rune) rune) string {
	if isASCII(s) {
		m.charge(len(s))
		return whole(s)
	}
	start := len(m.buffer)
	for s != "" {
		char, size := utf8.DecodeRuneInString(s)
		if char == utf8.RuneError || size > 1 && m.texts.bytes {
			m.buffer = append(m.buffer, s[:size]...)
		} else {
			m.buffer = utf8.AppendRune(m.buffer, one(char))
		}
		s = s[size:]
	}
	return m.takeBuffer(start)
}
