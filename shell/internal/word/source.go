package word

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Source prints a node as a script would spell it, on one line.
func Source(node syntax.Node) string { return Print(node, syntax.SingleLine(true)) }

// Print is the parser's printer, but for subscripts. That takes them all for
// arithmetic, and would turn the key of m[a-b] into "a - b".
func Print(node syntax.Node, options ...syntax.PrinterOption) string {
	done, rest := "", printed(node, options...)
	for _, subscript := range compoundSubscripts(node) {
		spaced := strings.Trim(printed(&syntax.ParamExp{Param: &syntax.Lit{}, Index: subscript}, syntax.SingleLine(true)), "${}")
		if before, after, found := strings.Cut(rest, spaced); found {
			done, rest = done+before+"["+ExpressionText(subscript)+"]", after
		}
	}
	return done + rest
}

func printed(node syntax.Node, options ...syntax.PrinterOption) string {
	var text strings.Builder
	_ = syntax.NewPrinter(options...).Print(&text, node) // a Builder takes every write
	return text.String()
}

// compoundSubscripts returns those that have an operator, in the order written.
func compoundSubscripts(root syntax.Node) (found []syntax.ArithmExpr) {
	for node := range syntax.Preorder(root) {
		var subscript syntax.ArithmExpr
		switch node := node.(type) {
		case *syntax.Assign:
			subscript = node.Index
		case *syntax.ArrayElem:
			subscript = node.Index
		case *syntax.ParamExp:
			subscript = node.Index
		}
		if _, isWord := subscript.(*syntax.Word); !isWord && subscript != nil {
			found = append(found, subscript)
		}
	}
	slices.SortFunc(found, func(a, b syntax.ArithmExpr) int { return cmp.Compare(a.Pos().Offset(), b.Pos().Offset()) })
	return found
}
