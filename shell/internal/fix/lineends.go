package fix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// NormalizeLineEnds prepares a script that an editor may have saved with other line ends than LF.
//
// Carriage returns that all stand in quotes or here-documents are data, and stay. Otherwise each
// CRLF becomes LF, and a CR on its own is an error: to bash it ends neither a command nor a comment.
func NormalizeLineEnds(source string) (string, *SyntaxError) {
	if !strings.Contains(source, "\r") {
		return source, nil
	}
	if hasUnquoted(source, "\r\n") {
		source = strings.ReplaceAll(source, "\r\n", "\n")
	}
	if !hasUnquoted(source, "\r") {
		return source, nil
	}
	return "", &SyntaxError{
		Line:    1 + strings.Count(source[:strings.IndexByte(source, '\r')], "\n"),
		Message: "a carriage return (CR) does not end a line: save the script with LF or CRLF line ends, or quote a CR that is data",
	}
}

// hasUnquoted reports whether text occurs in source outside quotes, ${...} and here-documents.
func hasUnquoted(source, text string) bool {
	unquoted := strings.Count(source, text)
	if unquoted == 0 {
		return false
	}
	lines, _ := Parse(source) // nothing after a syntax error counts as quoted
	for _, stmt := range slices.Concat(lines...) {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.SglQuoted, *syntax.DblQuoted, *syntax.ParamExp:
				unquoted -= countIn(node, text)
				return false
			case *syntax.Redirect:
				if node.Hdoc != nil && node.ClosePos.IsValid() {
					unquoted -= countIn(node.Hdoc, text)
					return false
				}
			case *syntax.Lit:
				unquoted -= strings.Count(node.Value, `\`+text)
			}
			return true
		})
	}
	return unquoted > 0
}

func countIn(root syntax.Node, text string) (count int) {
	for node := range syntax.Preorder(root) {
		switch node := node.(type) {
		case *syntax.Lit:
			count += strings.Count(node.Value, text)
		case *syntax.SglQuoted:
			count += strings.Count(node.Value, text)
		}
	}
	return count
}
