package word

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxArithmeticDepth is bash's limit on values that name further expressions.
const maxArithmeticDepth = 1024

// ArithmeticError is a mistake in an expression, as opposed to a failure to expand it.
type ArithmeticError struct{ Expression, Reason string }

func (e *ArithmeticError) Error() string { return e.Expression + ": " + e.Reason }

// Arithmetic evaluates an expression of a script. As in bash, $x and $(...)
// are pasted in as text before any of it is evaluated, and single
// quotes are ordinary characters, which no expression may hold.
func (e *Expander) Arithmetic(expr syntax.ArithmExpr) (int, error) {
	return e.arithmetic(expr, doubleQuoted)
}

// Let evaluates an argument of let, whose quotes are removed as any command's are.
func (e *Expander) Let(expr syntax.ArithmExpr) (int, error) {
	if !hasBackslash(expr) {
		return e.arithmetic(expr, bare)
	}
	text, err := e.Text(arithmeticWord(expr)) // in x=\(1+2\)\*3 the parser has not seen the operators
	if err != nil {
		return 0, err
	}
	return e.Evaluate(text)
}

func hasBackslash(expr syntax.ArithmExpr) bool {
	for node := range syntax.Preorder(expr) {
		if lit, ok := node.(*syntax.Lit); ok && strings.Contains(lit.Value, `\`) {
			return true
		}
	}
	return false
}

func (e *Expander) arithmetic(expr syntax.ArithmExpr, c context) (int, error) {
	if expr == nil {
		return 0, nil
	}
	if !hasExpansion(expr) {
		return e.compute(expr)
	}
	p := substituter{expander: e, context: c}
	expr = p.substitute(expr)
	switch {
	case p.err != nil:
		return 0, p.err
	case p.needsReparse:
		return e.Evaluate(ExpressionText(expr))
	}
	return e.compute(expr)
}

// Evaluate evaluates an expression held in a string.
func (e *Expander) Evaluate(text string) (int, error) {
	text = strings.Trim(text, " \t\n")
	if n, ok := plainNumber(text); ok {
		return n, nil
	}
	if e.depth >= maxArithmeticDepth {
		return 0, &ArithmeticError{text, "expression recursion level exceeded"}
	}
	if err := e.Host.Interrupted(); err != nil {
		return 0, err
	}
	expr, err := parseArithmetic(text)
	if err != nil {
		return 0, err
	}
	e.depth++
	defer func() { e.depth-- }()
	return e.compute(expr)
}

// plainNumber reads a decimal number. The empty text is 0.
func plainNumber(text string) (int, bool) {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || digits[0] < '1' || digits[0] > '9' {
		return 0, text == "" || text == "0"
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// compute has the expand package evaluate expr. That package sees only scalars
// that hold numbers, since it would copy an array to change one element.
func (e *Expander) compute(expr syntax.ArithmExpr) (int, error) {
	if w, ok := expr.(*syntax.Word); ok && literalOf(w) != "" {
		if n, ok := plainNumber(literalOf(w)); ok {
			return n, nil
		}
	}
	env := &operands{expander: e}
	n, err := expand.Arithm(&expand.Config{Env: env}, env.nameElements(expr))
	switch {
	case env.err != nil:
		return 0, env.err
	case err != nil:
		reason := strings.Replace(err.Error(), "division by zero", "division by 0", 1)
		if token, cause, found := strings.Cut(reason, ": "); found {
			reason = fmt.Sprintf("%s (error token is %q)", cause, token)
		}
		return 0, &ArithmeticError{ExpressionText(expr), reason}
	}
	return n, nil
}

// operands is the environment of one expression.
type operands struct {
	expander *Expander
	aliases  []alias
	err      error
}

// alias stands for an array element, or for the target of "=", whose old value
// must not be evaluated. It is resolved once, on first use.
type alias struct {
	name      string
	subscript syntax.ArithmExpr
	writeOnly bool
	resolved  bool
	place     Place
}

const aliasPrefix = "__lx_operand_"

// nameElements returns expr with aliases in it, sharing what is unchanged.
func (o *operands) nameElements(expr syntax.ArithmExpr) syntax.ArithmExpr {
	switch expr := expr.(type) {
	case *syntax.Word:
		if element := bareElement(expr); element != nil {
			return o.add(alias{name: element.Param.Value, subscript: element.Index})
		}
	case *syntax.ParenArithm:
		return o.nameElements(expr.X)
	case *syntax.UnaryArithm:
		if x := o.nameElements(expr.X); x != expr.X {
			return &syntax.UnaryArithm{Op: expr.Op, Post: expr.Post, X: x}
		}
	case *syntax.BinaryArithm:
		x := o.nameElements(expr.X)
		if target, ok := expr.X.(*syntax.Word); ok && expr.Op == syntax.Assgn {
			if x != expr.X {
				o.aliases[len(o.aliases)-1].writeOnly = true
			} else if syntax.ValidName(target.Lit()) {
				x = o.add(alias{name: target.Lit(), writeOnly: true})
			}
		}
		y := o.nameElements(expr.Y)
		if expr.Op == syntax.Shl || expr.Op == syntax.Shr || expr.Op == syntax.ShlAssgn || expr.Op == syntax.ShrAssgn {
			y = &syntax.BinaryArithm{Op: syntax.And, X: y, Y: wordOf(&syntax.Lit{Value: "63"})} // as the processor does for bash
		}
		if x != expr.X || y != expr.Y {
			return &syntax.BinaryArithm{Op: expr.Op, X: x, Y: y}
		}
	}
	return expr
}

func (o *operands) add(a alias) *syntax.Word {
	o.aliases = append(o.aliases, a)
	return wordOf(&syntax.Lit{Value: aliasPrefix + strconv.Itoa(len(o.aliases)-1)})
}

func (o *operands) resolve(name string) (place Place, writeOnly bool, err error) {
	digits, isAlias := strings.CutPrefix(name, aliasPrefix)
	if n, _ := plainNumber(digits); isAlias && 0 <= n && n < len(o.aliases) {
		a := &o.aliases[n]
		if !a.resolved {
			a.place, err = o.expander.place(a.name, a.subscript)
			a.resolved = true
		}
		return a.place, a.writeOnly, err
	}
	place, err = o.expander.place(name, nil)
	return place, false, err
}

func (o *operands) Get(name string) expand.Variable {
	if name == "IFS" || o.err != nil { // expand asks for IFS before every job
		return expand.Variable{}
	}
	var text string
	text, o.err = o.number(name)
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

func (o *operands) number(name string) (string, error) {
	place, writeOnly, err := o.resolve(name)
	if err != nil || writeOnly {
		return "", err
	}
	if place.isBad {
		o.expander.Host.Warn(place.Name + ": bad array subscript")
	}
	v := o.expander.variable(place.Name)
	text, _ := place.valueIn(v)
	if o.expander.Options.NoUnset && !v.IsSet() {
		return "", unbound(place.Name)
	}
	if _, ok := plainNumber(text); ok {
		return text, nil
	}
	n, err := o.expander.Evaluate(text)
	return strconv.Itoa(n), err
}

func (o *operands) Set(name string, value expand.Variable) error {
	if o.err != nil {
		return o.err
	}
	place, _, err := o.resolve(name)
	if err == nil {
		err = o.expander.Store(place, value.Str, false)
	}
	if err != nil && !errors.Is(err, TooBigError{}) {
		err = &ArithmeticError{place.Name, strings.TrimPrefix(err.Error(), place.Name+": ")}
	}
	o.err = err
	return err
}

func (*operands) Each(func(string, expand.Variable) bool) {}
