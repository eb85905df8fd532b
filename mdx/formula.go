package mdx

import "strings"

// This file recognises TeX between $, $$, \( or \[. The service has no block
// for it, so a formula is text that is kept byte for byte, with its delimiters.

// formulaAt returns the size of the formula that starts at s[i], or 0.
func formulaAt(s string, i int) int {
	rest := s[i:]
	switch {
	case strings.HasPrefix(rest, "$$"):
		body, _, closed := strings.Cut(rest[2:], "$$")
		if closed && trim(body) != "" && body[0] != '$' && !holdsMarkdown(body) {
			return len(body) + 4
		}
	case rest[0] == '$':
		body, closed := cutBeforeDollar(rest[1:])
		if closed && !holdsMarkdown(body) && isDollarFormula(s[:i], body, rest[len(body)+2:]) {
			return len(body) + 2
		}
	case strings.HasPrefix(rest, `\(`), strings.HasPrefix(rest, `\[`):
		body, closed := cutBeforeCloser(rest)
		if closed && !holdsMarkdown(body) && isBracketFormula(s[:i], rest[1], body) {
			return len(body) + 4
		}
	}
	return 0
}

func cutBeforeDollar(s string) (body string, closed bool) {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '$':
			return s[:i], i > 0
		}
	}
	return "", false
}

// cutBeforeCloser returns what stands between the \( or \[ that s starts with and its \) or \].
func cutBeforeCloser(s string) (body string, closed bool) {
	closer := byte(')')
	if s[1] == '[' {
		closer = ']'
	}
	for i := 2; i+1 < len(s); i++ {
		if s[i] != '\\' {
			continue
		}
		i++
		if s[i] == closer || s[i] == s[1] {
			return s[2 : i-1], s[i] == closer
		}
	}
	return "", false
}

// holdsMarkdown is true of a text whose delimiters only happen to pair, across code, a tag or a link.
func holdsMarkdown(body string) bool {
	if strings.HasPrefix(body, "\n") {
		return false
	}
	linkEnd := strings.Index(body, "](")
	return strings.Contains(body, "`") || strings.Contains(body, "</") || strings.Contains(body, "://") ||
		linkEnd >= 0 && !strings.Contains(body[:linkEnd], "[")
}

// hasTeX reports whether body has a command such as \hat, or a script in braces.
func hasTeX(body string) bool {
	for i := range len(body) - 1 {
		if next := body[i+1]; body[i] == '\\' && isLetter(next) || (body[i] == '_' || body[i] == '^') && next == '{' {
			return true
		}
	}
	return false
}

// isDollarFormula tells $x$ from prices and from a shell's variables.
func isDollarFormula(before, body, after string) bool {
	padded := isWhite(body[0])
	switch {
	case padded != isWhite(body[len(body)-1]), body[0] == '*':
		return false
	case hasTeX(body):
		return true
	case padded:
		return strings.ContainsAny(body, `=^\`)
	case body[0] == '_' || body[0] == '^': // H$_2$O
		return !strings.Contains(body, " ")
	}
	return (before == "" || !isAlnum(before[len(before)-1])) && (after == "" || !isAlnum(after[0]))
}

// isBracketFormula tells \(x\) from the escaped brackets of file\(s\) and \[optional\].
func isBracketFormula(before string, bracket byte, body string) bool {
	inner := strings.Trim(body, " \t\n")
	switch {
	case !strings.ContainsFunc(inner, func(r rune) bool { return r < 0x80 && isAlnum(byte(r)) }):
		return false
	case hasTeX(inner), strings.ContainsAny(inner, "=^+"), isWhite(body[0]) && isWhite(body[len(body)-1]):
		return true
	case before != "" && isAlnum(before[len(before)-1]), strings.Contains(inner, "]("):
		return false
	}
	// Prose has words, and a formula has single letters. In \[1\] and \[x\] the brackets are what is meant.
	for i := range len(inner) {
		if inner[i] >= 0x80 || i >= 2 && isLetter(inner[i]) && isLetter(inner[i-1]) && isLetter(inner[i-2]) {
			return false
		}
	}
	return bracket == '(' || strings.ContainsAny(inner, "_{(<>*/")
}

// displayCloser returns what closes the formula that a line opens and leaves open, or "".
func displayCloser(line string) string {
	line = trimRight(line)
	if line == "" || line[0] != '$' && line[0] != '\\' && line[len(line)-1] != '$' {
		return ""
	}
	if rest, ok := strings.CutPrefix(line, `\[`); ok && !strings.Contains(rest, "]") && (rest == "" || isBlank(rest[0]) || rest[0] == '\\') {
		return `\]`
	}
	if !strings.HasPrefix(line, "$$") && (!strings.HasSuffix(line, "$$") || strings.HasSuffix(line, `\$$`)) {
		return ""
	}
	if strings.Count(line, "$$") != 1 || strings.Contains(line, "$$$") {
		return ""
	}
	return "$$"
}

// displayLines counts the lines of following that belong to the formula which
// line opens, or gives 0. Those lines start no block, even if one opens with + or >.
func displayLines(line, following string) int {
	closer := displayCloser(line)
	alone, crossedBlank := len(trimRight(line)) == len(closer), false
	for n := 1; closer != "" && following != ""; n++ {
		line, following = cutLine(following)
		line = strings.TrimLeft(line, " \t>")
		level, _ := atxHeading(line)
		_, _, isFence := openingFence(line)
		switch {
		case level > 0, isFence, strings.Contains(line, "</"), line == "" && !alone:
			return 0
		case strings.HasPrefix(line, closer), strings.Contains(line, closer) && !crossedBlank:
			return n
		case strings.Contains(line, closer), displayCloser(line) != "":
			return 0
		}
		crossedBlank = crossedBlank || line == ""
	}
	return 0
}
