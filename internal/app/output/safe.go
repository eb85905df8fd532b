package output

import (
	"strings"

	"lx/internal/base/screen"
)

// Text spells out each character that could drive a terminal, but keeps tabs and line ends.
func Text(s string) string {
	var safe strings.Builder
	for s = strings.ReplaceAll(s, "\r\n", "\n"); ; {
		end := strings.IndexAny(s, "\t\n")
		if end < 0 {
			return safe.String() + screen.Inert(s)
		}
		safe.WriteString(screen.Inert(s[:end]) + s[end:end+1])
		s = s[end+1:]
	}
}

// Line is Text on one line.
func Line(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Text(s), "\n", " "), "\t", " ")
}
