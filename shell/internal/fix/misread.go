package fix

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// clarifier finds what the parser accepts but reads otherwise than bash, and
// collects the text to insert so that both read it alike.
type clarifier struct {
	source     string
	extglob    bool
	insertions []insertion
}

type insertion struct {
	at   uint
	text string
}

// clarify returns source with those insertions. They add no line.
func clarify(source string, lines []Line, extglob bool) string {
	c := clarifier{source: source, extglob: extglob}
	for _, line := range lines {
		for _, stmt := range line {
			syntax.Walk(stmt, c.visit)
		}
	}
	if c.insertions == nil {
		return source
	}
	slices.SortStableFunc(c.insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	var clarified strings.Builder
	done := uint(0)
	for _, insert := range c.insertions {
		clarified.WriteString(source[done:insert.at] + insert.text)
		done = insert.at
	}
	return clarified.String() + source[done:]
}

func (c *clarifier) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		if len(node.Args) == 1 {
			c.spaceNegation(node)
		}
	case *syntax.TestClause:
		c.spaceNegatedTerms(node.X)
	case *syntax.ParamExp:
		c.completeSlashes(node)
	case *syntax.FuncDecl:
		c.encloseDefinition(node)
	case *syntax.DeclClause:
		c.quoteNameref(node)
	}
	return true
}

func (c *clarifier) hasAt(at syntax.Pos, text string) bool {
	return strings.HasPrefix(c.source[min(int(at.Offset()), len(c.source)):], text)
}

// Rule negation: the parser takes !(command) and [[ !(test) ]] for patterns. Bash does only under extglob.
func (c *clarifier) spaceNegation(node syntax.Node) {
	if !c.extglob && c.hasAt(node.Pos(), "!(") {
		c.insertions = append(c.insertions, insertion{node.Pos().Offset() + 1, " "})
	}
}

func (c *clarifier) spaceNegatedTerms(expr syntax.TestExpr) {
	switch expr := expr.(type) {
	case *syntax.Word:
		c.spaceNegation(expr)
	case *syntax.ParenTest:
		c.spaceNegatedTerms(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			c.spaceNegatedTerms(expr.X)
		}
	case *syntax.BinaryTest:
		if expr.Op == syntax.AndTest || expr.Op == syntax.OrTest {
			c.spaceNegatedTerms(expr.X)
			c.spaceNegatedTerms(expr.Y)
		}
	}
}

// Rule nameref: the parser takes that word for ksh's declaration. In bash it is an ordinary name.
func (c *clarifier) quoteNameref(clause *syntax.DeclClause) {
	if at := clause.Variant.Pos(); c.hasAt(at, "nameref") {
		c.insertions = append(c.insertions, insertion{at.Offset(), `\`})
	}
}

// Rule slashes: ${x///} deletes slashes, but has the same tree as ${x//}, which does nothing.
func (c *clarifier) completeSlashes(pe *syntax.ParamExp) {
	end := pe.Rbrace.Offset()
	if r := pe.Repl; r != nil && r.All && r.Orig == nil && r.With == nil && strings.HasSuffix(c.source[:min(int(end), len(c.source))], "///") {
		c.insertions = append(c.insertions, insertion{end, "/"})
	}
}

// Rule definitions: in f() { a; } && b, and with || or |, the parser takes b for part of the function.
func (c *clarifier) encloseDefinition(definition *syntax.FuncDecl) {
	var first *syntax.BinaryCmd
	for list, ok := definition.Body.Cmd.(*syntax.BinaryCmd); ok; list, ok = list.X.Cmd.(*syntax.BinaryCmd) {
		first = list
	}
	if first != nil && c.hasAt(first.OpPos, first.Op.String()) {
		c.insertions = append(c.insertions, insertion{definition.Pos().Offset(), " { "}, insertion{first.OpPos.Offset(), "; } "})
	}
}
