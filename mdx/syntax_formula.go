package mdx

import (
	"strings"
	"unicode"
)

// This file recognises TeX between $, $$, \( or \[, or in an environment. The service
// has no block for it, so a formula is text that is kept byte for byte, with its delimiters.

const (
	beginEnvironment = `\begin{`
	endEnvironment   = `\end{`
	// maxEnvironments is how many may be open at once. It keeps the search for an end linear.
	maxEnvironments = 8
)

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
		if closed && !holdsMarkdown(body) && isBracketFormula(s[:i], rest[1], body, rest[len(body)+4:]) {
			return len(body) + 4
		}
	case strings.HasPrefix(rest, beginEnvironment):
		size := environmentSize(rest)
		if formula := rest[:size]; !holdsMarkdown(formula[strings.IndexByte(formula, '}')+1:]) {
			return size
		}
	}
	return 0
}

// environmentSize measures from the \begin{name} that s starts with to its \end{name}, or gives 0.
func environmentSize(s string) int {
	for i, depth := 0, 0; i < len(s) && depth <= maxEnvironments; i++ {
		switch {
		case s[i] != '\\':
		case strings.HasPrefix(s[i:], beginEnvironment):
			depth++
		case strings.HasPrefix(s[i:], endEnvironment):
			depth--
			if depth > 0 {
				continue
			}
			name, rest := cutName(s[i+len(endEnvironment):])
			if rest, closed := strings.CutPrefix(strings.TrimPrefix(rest, "*"), "}"); closed && name != "" {
				return len(s) - len(rest)
			}
			return 0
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
	if strings.HasPrefix(trimLeft(body), "\n") {
		return false
	}
	linkEnd := strings.Index(body, "](")
	return strings.Contains(body, "`") || strings.Contains(body, "</") || strings.Contains(body, "://") ||
		linkEnd >= 0 && !strings.Contains(body[:linkEnd], "[")
}

// hasTeX reports whether body has a command such as \hat or \, or a script in braces.
func hasTeX(body string) bool {
	for i := range len(body) - 1 {
		next := body[i+1]
		if body[i] == '\\' && (isLetter(next) || strings.IndexByte(",;:|{%", next) >= 0) || (body[i] == '_' || body[i] == '^') && next == '{' {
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
func isBracketFormula(before string, bracket byte, body, after string) bool {
	inner := strings.Trim(body, " \t\n")
	switch {
	case !strings.ContainsFunc(inner, func(r rune) bool { return r < 0x80 && isAlnum(byte(r)) }):
		return false
	case hasTeX(inner), strings.ContainsAny(inner, "=^+"), isWhite(body[0]) && isWhite(body[len(body)-1]):
		return true
	case before != "" && isAlnum(before[len(before)-1]), strings.Contains(inner, "]("):
		return false
	}
	// Prose has words, and a formula has single letters.
	for i := range len(inner) {
		if inner[i] >= 0x80 || i >= 2 && isLetter(inner[i]) && isLetter(inner[i-1]) && isLetter(inner[i-2]) {
			return false
		}
	}
	switch {
	case bracket == '(' || strings.ContainsAny(inner, "_{(<>*/"):
		return true
	case !strings.ContainsFunc(inner, unicode.IsLetter), strings.HasSuffix(before, "["):
		return false // In \[1\], and in a link's text, the brackets are what is meant.
	}
	isAlone := (before == "" || before[len(before)-1] == '\n') && endsLine(after)
	return len(inner) > 1 || isAlone // \[x\] before a text is a ticked box.
}

// noteBrackets looks at an escaped bracket at i that starts no formula, though its writer may have meant one.
func (p *inlineParser) noteBrackets(i int) {
	if body, closed := cutBeforeCloser(p.src[i:]); closed && strings.ContainsFunc(body, unicode.IsLetter) && !strings.Contains(body, " ") {
		p.differ(i, "%s is read as brackets and loses its backslashes; for a formula, put spaces inside them", p.src[i:i+len(body)+4])
	}
}

// hasTallFormula reports whether a text has a formula of more than one line.
func hasTallFormula(s string) bool {
	last := strings.LastIndexByte(s, '\n')
	for i := 0; i < last; i++ {
		size := formulaAt(s, i)
		if strings.Contains(s[i:i+size], "\n") {
			return true
		}
		i += max(size-1, 0)
	}
	return false
}
