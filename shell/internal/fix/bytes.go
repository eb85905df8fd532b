package fix

import (
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// standIn+b, a private-use character, stands for the byte b while a script is parsed.
const standIn = 0x10FF00

// nothing stands for no text at all, where the parser insists on some.
const nothing = string(rune(standIn))

// hide replaces the ASCII characters of text, but for line ends, with stand-ins, which mean nothing to the parser.
func hide(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && r != '\n' {
			return standIn + r
		}
		return r
	}, text)
}

// protect hides from the parser the bytes that it would change or refuse.
//
// Rule bytes: the parser drops the CR of each CRLF, even in a here-document,
// and refuses text that is not UTF-8. Only a script that was saved with CRLF
// line ends throughout may lose them.
func protect(source string) string {
	if strings.Count(source, "\n") == strings.Count(source, "\r\n") {
		source = strings.ReplaceAll(source, "\r\n", "\n")
	}
	if utf8.ValidString(source) && !strings.Contains(source, "\r") && !strings.ContainsFunc(source, isStandIn) {
		return source
	}
	var protected strings.Builder
	for source != "" {
		r, size := utf8.DecodeRuneInString(source)
		if r == '\r' || r == utf8.RuneError || isStandIn(r) {
			r, size = standIn+rune(source[0]), 1
		}
		protected.WriteRune(r)
		source = source[size:]
	}
	return protected.String()
}

func isStandIn(r rune) bool { return r >= standIn }

func reveal(text string) string {
	revealed := make([]byte, 0, len(text))
	text = strings.ReplaceAll(text, badSubstitution, "${") // it stood in quotes after all
	for _, r := range strings.ReplaceAll(text, nothing, "") {
		if isStandIn(r) {
			revealed = append(revealed, byte(r-standIn))
		} else {
			revealed = utf8.AppendRune(revealed, r)
		}
	}
	return string(revealed)
}

// revealAll undoes protect and hide in a parsed statement.
func revealAll(stmt *syntax.Stmt) {
	for node := range syntax.Preorder(stmt) {
		switch node := node.(type) {
		case *syntax.ParamExp:
			revealBadSubstitution(node)
		case *syntax.Lit:
			node.Value = reveal(node.Value)
		case *syntax.SglQuoted:
			node.Value = reveal(node.Value)
		}
	}
}
