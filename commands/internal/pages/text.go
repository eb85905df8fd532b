package pages

import (
	"bytes"
	"path"
	"strings"
	"unicode"

	"lx/mdx"
)

const byteOrderMark = "\ufeff"

// lineAt is the number of the line that holds an offset.
func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// lineCount counts a last line that has no newline too.
func lineCount(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	return lineAt(text, len(text)-1)
}

func lastLine(text []byte, h mdx.Heading) int { return h.Line + lineCount(text[h.Start:h.End]) - 1 }

// folded keeps only letters and digits, in lower case. Sites make anchors of
// headings in many ways, and all agree on that much.
func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// oneLine makes text safe to print within a line.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' }), " ")
}

// stemOf is a file's name without its directory and extension.
func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
