package fix

import "mvdan.cc/sh/v3/syntax"

// regroup gives ! && and || their precedence. The parser lets each of them
// take all that follows it.
func regroup(expr syntax.TestExpr) syntax.TestExpr {
	var alternatives, conjunction syntax.TestExpr
	for expr != nil {
		term, operator, rest := cutTerm(expr)
		conjunction, expr = combine(syntax.AndTest, conjunction, term), rest
		if operator != syntax.AndTest {
			alternatives, conjunction = combine(syntax.OrTest, alternatives, conjunction), nil
		}
	}
	return alternatives
}

// cutTerm returns the first operand of && or ||, the operator, and what follows.
func cutTerm(expr syntax.TestExpr) (term syntax.TestExpr, operator syntax.BinTestOperator, rest syntax.TestExpr) {
	switch expr := expr.(type) {
	case *syntax.BinaryTest:
		if expr.Op == syntax.AndTest || expr.Op == syntax.OrTest {
			return regroup(expr.X), expr.Op, expr.Y
		}
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			term, operator, rest = cutTerm(expr.X)
			return &syntax.UnaryTest{Op: syntax.TsNot, X: term}, operator, rest
		}
	case *syntax.ParenTest:
		return regroup(expr.X), 0, nil
	}
	return expr, 0, nil
}

func combine(operator syntax.BinTestOperator, left, right syntax.TestExpr) syntax.TestExpr {
	if left == nil {
		return right
	}
	return &syntax.BinaryTest{Op: operator, X: left, Y: right}
}
