package fix

import (
	"regexp"
	"strings"
	"sync"
)

// maxRepairs bounds how often one script is parsed again.
const maxRepairs = 64

// repair rewrites the text that the parser failed on, if bash would take it.
//
// Rule subscripts: the parser reads m[a b] and $((1 $op 2)) as arithmetic, and
// fails. Bash reads both as text in double quotes, so they are given quotes.
func repair(source string, failure error) (string, bool) {
	at := min(int(positionOf(failure).Offset()), len(source))
	const reach = 256
	from := max(0, at-reach)
	openers := opener().FindAllStringIndex(source[from:min(at+3, len(source))], -1)
	for i := len(openers) - 1; i >= 0; i-- {
		start := from + openers[i][1]
		end := closing(source, start)
		if end < at || strings.HasPrefix(source[start:], `"`) && strings.HasSuffix(source[:end], `"`) {
			continue
		}
		inner := source[start:end]
		switch {
		case source[start-1] == '[':
			return source[:start] + quoteSubscript(inner) + source[end:], true
		case strings.HasPrefix(source[end:], "))") && !strings.Contains(inner, ";"):
			return source[:start] + quoteSubscript(inner) + source[end:], true
		case !strings.HasPrefix(source[end:], "))"): // a subshell that starts with a subshell
			return source[:start-1] + " " + source[start-1:], true
		}
	}
	return "", false
}

var opener = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w\[|[(\s]\[\b|\(\[|\(\(`) })

// closing returns the offset of the bracket that closes the one before start, or -1.
func closing(source string, start int) int {
	open, shut := byte('('), byte(')')
	if source[start-1] == '[' {
		open, shut = '[', ']'
	}
	for i, depth := start, 0; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case open:
			depth++
		case shut:
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// quoteSubscript puts text in double quotes. Quotes that it has already only group.
func quoteSubscript(text string) string {
	if !strings.Contains(text, "$(") {
		text = strings.ReplaceAll(text, `"`, "")
	}
	return `"` + text + `"`
}
