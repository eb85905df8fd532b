package mdx

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// readEntity decodes the character reference that s starts with, or gives size 0.
func readEntity(s string) (text string, size int) {
	const longest = 34
	end := 1
	for end < min(len(s), longest) && (isAlnum(s[end]) || end == 1 && s[end] == '#') {
		end++
	}
	if end < 3 || end == len(s) || s[end] != ';' {
		return "", 0
	}
	const longestNumber = len("&#1234567")
	text = html.UnescapeString(s[:end+1])
	if s[1] == '#' && (end > longestNumber || strings.EqualFold(s[:end], "&#x")) || utf8.RuneCountInString(text) > 2 {
		return "", 0
	}
	return text, end + 1
}

func isEntity(s string) bool {
	_, size := readEntity(s)
	return size > 0
}

func characterReference(r rune) string { return "&#" + strconv.Itoa(int(r)) + ";" }

// unescape decodes character references and, if asked, backslash escapes.
func unescape(s string, backslashes bool) string {
	if !strings.ContainsAny(s, `&\`) {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '&' {
			if text, size := readEntity(s[i:]); size > 0 {
				out.WriteString(text)
				i += size - 1
				continue
			}
		}
		if backslashes && s[i] == '\\' && i+1 < len(s) && isPunct(s[i+1]) {
			i++
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

// withReferences writes character references for the ASCII bytes that unsafe
// picks, and for an & that would start one.
func withReferences(s string, unsafe func(i int) bool) string {
	var out []byte
	start := 0
	for i := range len(s) {
		if s[i] == '&' && isEntity(s[i:]) || unsafe(i) {
			out = append(append(out, s[start:i]...), characterReference(rune(s[i]))...)
			start = i + 1
		}
	}
	return string(out) + s[start:]
}

func escapeAttr(s string) string {
	return withReferences(s, func(i int) bool {
		return s[i] == '"' || s[i] == '\n' || s[i] == '\r' || s[i] == '`' || strings.HasPrefix(s[i:], "</")
	})
}
