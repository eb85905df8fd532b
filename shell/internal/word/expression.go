package word

import (
	"slices"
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
		return expr.Lit() == "" && bareElement(expr) == nil
	case *syntax.ParenArithm:
		return hasExpansion(expr.X)
	case *syntax.UnaryArithm:
		return hasExpansion(expr.X)
	case *syntax.BinaryArithm:
		return hasExpansion(expr.X) || hasExpansion(expr.Y)
	}
	return false
}

// ArithmeticWord returns the word that an expression was parsed from, blanks included.
func ArithmeticWord(expr syntax.ArithmExpr) *syntax.Word {
	if w, ok := expr.(*syntax.Word); ok {
		return w
	}
	var s speller
	s.spell(expr)
	return wordOf(s.parts...)
}

type speller struct {
	parts []syntax.WordPart
	end   uint
}

func (s *speller) spell(expr syntax.ArithmExpr) {
	switch expr := expr.(type) {
	case *syntax.Word:
		s.add(expr.Pos(), expr.End().Offset(), expr.Parts...)
	case *syntax.ParenArithm:
		s.addToken(expr.Lparen, "(")
		s.spell(expr.X)
		s.addToken(expr.Rparen, ")")
	case *syntax.UnaryArithm:
		if expr.Post {
			s.spell(expr.X)
		}
		if s.addToken(expr.OpPos, expr.Op.String()); !expr.Post {
			s.spell(expr.X)
		}
	case *syntax.BinaryArithm:
		s.spell(expr.X)
		s.addToken(expr.OpPos, expr.Op.String())
		s.spell(expr.Y)
	}
}

func (s *speller) addToken(at syntax.Pos, token string) {
	s.add(at, at.Offset()+uint(len(token)), &syntax.Lit{Value: token})
}

func (s *speller) add(at syntax.Pos, end uint, parts ...syntax.WordPart) {
	if len(s.parts) > 0 && at.Offset() > s.end {
		s.parts = append(s.parts, &syntax.Lit{Value: strings.Repeat(" ", int(at.Offset()-s.end))})
	}
	s.parts, s.end = append(s.parts, parts...), end
}

// arithmeticText expands an expression to text. Subscripts stay as written, so
// that a key such as "it's" is never parsed.
func (e *Expander) arithmeticText(expr syntax.ArithmExpr) (string, error) {
	parts := slices.Clone(ArithmeticWord(expr).Parts)
	for i, part := range parts {
		if element := asBareElement(part); element != nil {
			parts[i] = &syntax.SglQuoted{Value: element.Param.Value + "[" + Source(ArithmeticWord(element.Index)) + "]"}
		} else if lit, ok := part.(*syntax.Lit); ok {
			parts[i] = &syntax.SglQuoted{Value: lit.Value} // ~ is an operator here
		}
	}
	return e.Text(wordOf(parts...))
}

// parseArithmetic parses the whole of text, in which nothing is expanded again.
func parseArithmetic(text string) (syntax.ArithmExpr, error) {
	if syntax.ValidName(text) {
		return wordOf(&syntax.Lit{Value: text}), nil
	}
	expr, err := syntax.NewParser().Arithmetic(strings.NewReader(text))
	switch {
	case err == nil && expr != nil && int(expr.End().Offset()) >= len(text) && !hasExpansion(expr):
		return expr, nil
	case strings.Contains(text, "."):
		return nil, &ArithmeticError{text, "syntax error: invalid arithmetic operator (numbers are integers; use awk or bc for fractions)"}
	}
	return nil, &ArithmeticError{text, "syntax error in expression"}
}
