package fix

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// NeedsExtglob returns the error that bash gives for the line unless extglob is on, or nil.
//
// Rule extglob: the parser always takes @(a|b) for a pattern. Outside [[ ]],
// bash does only if the option was on before it read the line.
func (l Line) NeedsExtglob() (failure *SyntaxError) {
	for _, stmt := range l {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch node.(type) {
			case *syntax.TestClause, *syntax.ParamExp:
				return false
			case *syntax.ExtGlob:
				const message = "unexpected token `(': this pattern needs `shopt -s extglob' on an earlier line"
				failure = &SyntaxError{Line: int(node.Pos().Line()), Message: message}
			}
			return failure == nil
		})
	}
	return failure
}

// spaceNegations returns source with a blank in each !(command).
//
// Rule negation: the parser takes that for a pattern too.
func spaceNegations(source string, lines []Line) string {
	var spaced strings.Builder
	done := 0
	for _, line := range lines {
		for _, stmt := range line {
			for node := range syntax.Preorder(stmt) {
				call, isCall := node.(*syntax.CallExpr)
				if at := int(node.Pos().Offset()); isCall && len(call.Args) == 1 && at >= done && strings.HasPrefix(source[at:], "!(") {
					spaced.WriteString(source[done:at] + "! ")
					done = at + 1
				}
			}
		}
	}
	return spaced.String() + source[done:]
}
