package fix

import "mvdan.cc/sh/v3/syntax"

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
