package word

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// bareElement returns the a[i] that an operand consists of, or nil.
func bareElement(w *syntax.Word) *syntax.ParamExp {
	if len(w.Parts) != 1 {
		return nil
	}
	return asBareElement(w.Parts[0])
}

func asBareElement(part syntax.WordPart) *syntax.ParamExp {
	if pe, ok := part.(*syntax.ParamExp); ok && pe.Short && pe.Index != nil && !pe.Dollar.IsValid() {
		return pe
	}
	return nil
}

// hasExpansion reports whether expr has quotes or a dollar outside subscripts.
func hasExpansion(expr syntax.ArithmExpr) bool {
	switch expr := expr.(type) {
	case *syntax.Word:
		return literalOf(expr) == "" && bareElement(expr) == nil
	case *syntax.ParenArithm:
		return hasExpansion(expr.X)
	case *syntax.UnaryArithm:
		return hasExpansion(expr.X)
	case *syntax.BinaryArithm:
		return hasExpansion(expr.X) || hasExpansion(expr.Y)
	}
	return false
}

// arithmeticWord returns the word that an expression was parsed from, blanks included.
func arithmeticWord(expr syntax.ArithmExpr) *syntax.Word {
	if w, ok := expr.(*syntax.Word); ok {
		return w
	}
	var s wordBuilder
	s.addExpression(expr)
	return wordOf(s.parts...)
}

type wordBuilder struct {
	parts []syntax.WordPart
	end   uint
}

func (s *wordBuilder) addExpression(expr syntax.ArithmExpr) {
	switch expr := expr.(type) {
	case *syntax.Word:
		s.add(expr.Pos(), expr.End().Offset(), expr.Parts...)
	case *syntax.ParenArithm:
		s.addToken(expr.Lparen, "(")
		s.addExpression(expr.X)
		s.addToken(expr.Rparen, ")")
	case *syntax.UnaryArithm:
		if expr.Post {
			s.addExpression(expr.X)
		}
		s.addToken(expr.OpPos, expr.Op.String())
		if !expr.Post {
			s.addExpression(expr.X)
		}
	case *syntax.BinaryArithm:
		s.addExpression(expr.X)
		s.addToken(expr.OpPos, expr.Op.String())
		s.addExpression(expr.Y)
	}
}

// ExpressionText returns an expression as it was written.
func ExpressionText(expr syntax.ArithmExpr) string {
	var text strings.Builder
	for _, part := range arithmeticWord(expr).Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			text.WriteString(lit.Value)
		} else if element := asBareElement(part); element != nil {
			text.WriteString(element.Param.Value + "[" + ExpressionText(element.Index) + "]")
		} else {
			text.WriteString(Source(part))
		}
	}
	return text.String()
}

func (s *wordBuilder) addToken(at syntax.Pos, token string) {
	s.add(at, at.Offset()+uint(len(token)), &syntax.Lit{Value: token})
}

func (s *wordBuilder) add(at syntax.Pos, end uint, parts ...syntax.WordPart) {
	if len(s.parts) > 0 && at.Offset() > s.end {
		s.parts = append(s.parts, &syntax.Lit{Value: strings.Repeat(" ", int(at.Offset()-s.end))})
	}
	s.parts, s.end = append(s.parts, parts...), end
}

// substituter replaces the expansions of an expression with their text. Subscripts
// stay as written, so that a key such as "it's" is never parsed.
type substituter struct {
	expander     *Expander
	context      context
	needsReparse bool // some text is more than an operand, so the whole must be parsed again
	err          error
}

func (p *substituter) substitute(expr syntax.ArithmExpr) syntax.ArithmExpr {
	if p.err != nil || !hasExpansion(expr) {
		return expr
	}
	switch expr := expr.(type) {
	case *syntax.ParenArithm:
		return &syntax.ParenArithm{Lparen: expr.Lparen, Rparen: expr.Rparen, X: p.substitute(expr.X)}
	case *syntax.UnaryArithm:
		return &syntax.UnaryArithm{OpPos: expr.OpPos, Op: expr.Op, Post: expr.Post, X: p.substitute(expr.X)}
	case *syntax.BinaryArithm:
		return &syntax.BinaryArithm{OpPos: expr.OpPos, Op: expr.Op, X: p.substitute(expr.X), Y: p.substitute(expr.Y)}
	}
	pasted := &syntax.Lit{ValuePos: expr.Pos(), ValueEnd: expr.End()}
	pasted.Value, p.err = p.expander.text(expr.(*syntax.Word), p.context)
	if _, isNumber := plainNumber(pasted.Value); (!isNumber || pasted.Value == "") && !syntax.ValidName(pasted.Value) {
		p.needsReparse = true
	}
	return wordOf(pasted)
}

// parseArithmetic parses the whole of text, in which nothing is expanded again.
func parseArithmetic(text string) (syntax.ArithmExpr, error) {
	if syntax.ValidName(text) {
		return wordOf(&syntax.Lit{Value: text}), nil
	}
	for i := 0; i+2 < len(text); i++ { // in 1--5 there is no --
		if (text[i] == '-' || text[i] == '+') && text[i+1] == text[i] && '0' <= text[i+2] && text[i+2] <= '9' {
			text = text[:i+1] + " " + text[i+1:]
		}
	}
	expr, err := syntax.NewParser().Arithmetic(strings.NewReader(text))
	switch {
	case strings.Contains(text, "\r"):
		return nil, &ArithmeticError{Quote(text), "syntax error: invalid arithmetic operator (a carriage return)"}
	case err == nil && expr != nil && int(expr.End().Offset()) >= len(text) && !hasExpansion(expr):
		return expr, nil
	case strings.Contains(text, "."):
		return nil, &ArithmeticError{text, "syntax error: invalid arithmetic operator (numbers are integers; use awk or bc for fractions)"}
	}
	return nil, &ArithmeticError{text, "syntax error in expression"}
}
