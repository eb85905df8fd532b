package pages

import (
	"bytes"
	"path"
	"strconv"
	"strings"
	"unicode"

	"lx/mdx"
	"lx/vfs"
)

const (
	byteOrderMark = "\ufeff"
	// trailSeparator joins a heading to those above it.
	trailSeparator = " > "
)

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

// trails returns, for each heading, the texts of those that hold it and then its own.
func trails(headings []mdx.Heading) [][]string {
	all := make([][]string, len(headings))
	var open []int
	for i, h := range headings {
		for len(open) > 0 && headings[open[len(open)-1]].End <= h.Start {
			open = open[:len(open)-1]
		}
		open = append(open, i)
		all[i] = make([]string, len(open))
		for depth, above := range open {
			all[i][depth] = headings[above].Text
		}
	}
	return all
}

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

// cutLineNumber splits PATH:LINE, as search and grep -n print it, unless a file has that whole name.
func cutLineNumber(view *vfs.View, operand string) (name string, line int) {
	trimmed := strings.TrimSuffix(operand, ":")
	colon := strings.LastIndexByte(trimmed, ':')
	line, err := strconv.Atoi(trimmed[colon+1:])
	if colon <= 0 || err != nil || line < 1 {
		return operand, 0
	}
	if _, err := view.Stat(operand); err == nil {
		return operand, 0
	}
	return trimmed[:colon], line
}
