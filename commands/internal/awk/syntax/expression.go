package syntax

import "strings"

// level is how tightly an operator binds.
type level uint8

const (
	levelNone level = iota
	levelOr
	levelAnd
	levelIn
	levelMatch
	levelCompare
	levelPipe
	levelConcat
	levelSum
	levelProduct
)

func (p *parser) expressions() []*Node {
	list := []*Node{p.expression()}
	for p.accept(",") {
		p.skipNewlines()
		list = append(list, p.expression())
	}
	return list
}

// enclosed reads expressions up to closer. Inside, > compares even in a print.
func (p *parser) enclosed(closer string) []*Node {
	printing := p.printing
	p.printing = false
	list := p.expressions()
	p.printing = printing
	p.expect(closer)
	return list
}

func (p *parser) expression() *Node {
	defer p.ascend(p.descend())
	condition := p.binary(levelOr)
	if !p.accept("?") {
		return condition
	}
	p.skipNewlines()
	then := p.expression()
	p.skipNewlines()
	p.expect(":")
	p.skipNewlines()
	return p.node(Choice, "", condition, then, p.expression())
}

// operator classifies the token after an operand.
func (p *parser) operator() (level, Kind) {
	if p.token.kind == tokenEnd || p.printing && p.sees(">", "|") {
		return levelNone, 0
	}
	if p.token.kind != tokenSymbol {
		return levelConcat, Concat
	}
	switch p.token.text {
	case "||":
		return levelOr, Or
	case "&&":
		return levelAnd, And
	case "in":
		return levelIn, In
	case "~", "!~":
		return levelMatch, Match
	case "<", "<=", "==", "!=", ">=", ">":
		return levelCompare, Compare
	case "|":
		return levelPipe, Getline
	case "$", "(", "!", "++", "--", "@", "getline":
		return levelConcat, Concat
	case "+", "-":
		return levelSum, Arithmetic
	case "*", "/", "%":
		return levelProduct, Arithmetic
	}
	return levelNone, 0
}

// binary reads operands joined by operators of at least that level.
func (p *parser) binary(least level) *Node {
	defer p.ascend(p.depth)
	left := p.unary()
	for {
		level, kind := p.operator()
		if level < least {
			return left
		}
		if kind == Concat && left.Kind == Concat {
			left.Kids = append(left.Kids, p.binary(levelSum))
			continue
		}
		p.descend()
		left = p.combine(left, level, kind)
	}
}

func (p *parser) combine(left *Node, level level, kind Kind) *Node {
	if kind == Concat {
		return p.node(Concat, "", left, p.binary(levelSum))
	}
	if kind == Compare && left.Kind == Compare {
		p.unexpected()
	}
	operator := p.advance().text
	switch kind {
	case In:
		return p.node(In, "", left, p.variable())
	case Getline:
		p.expect("getline")
		return p.node(Getline, "|", p.getlineTarget(), left)
	case And, Or:
		p.skipNewlines()
	}
	right := p.binary(level + 1)
	if (operator == "/" || operator == "%") && right.Kind == Number && right.Number == 0 {
		p.fail("division by zero attempted")
	}
	combined := p.node(kind, operator, left, right)
	if operator == "!~" {
		return p.node(Not, "", combined)
	}
	return combined
}

func (p *parser) unary() *Node {
	defer p.ascend(p.descend())
	if signed := p.signed(p.unary); signed != nil {
		return signed
	}
	base := p.postfix()
	if p.accept("^") {
		return p.node(Arithmetic, "^", base, p.unary())
	}
	return base
}

// signed reads -, + or ! and its operand, or returns nil.
func (p *parser) signed(operand func() *Node) *Node {
	switch {
	case p.accept("!"):
		return p.node(Not, "", operand())
	case p.accept("+"):
		return p.node(Plus, "", operand())
	case p.accept("-"):
		negated := operand()
		if negated.Kind != Number {
			return p.node(Negate, "", negated)
		}
		negated.Number = -negated.Number
		return negated
	}
	return nil
}

func (p *parser) postfix() *Node {
	operand := p.primary()
	switch {
	case !operand.Assignable():
	case p.sees("++", "--"):
		return p.step(PostStep, p.advance().text, operand)
	case p.sees("=", "+=", "-=", "*=", "/=", "%=", "^="):
		operator := strings.TrimSuffix(p.advance().text, "=")
		return p.node(Assign, operator, operand, p.expression())
	}
	return operand
}

func (p *parser) step(kind Kind, operator string, target *Node) *Node {
	if !target.Assignable() {
		p.unexpected()
	}
	step := p.node(kind, "", target)
	if step.Number = 1; operator == "--" {
		step.Number = -1
	}
	return step
}

func (p *parser) primary() *Node {
	defer p.ascend(p.descend())
	switch p.token.kind {
	case tokenNumber:
		return &Node{Kind: Number, Line: p.token.line, Number: NumberPrefix(p.advance().text)}
	case tokenString:
		return p.node(String, p.advance().text)
	case tokenRegex:
		return p.node(Regex, p.advance().text)
	case tokenName:
		return p.variable()
	case tokenCall:
		return p.node(Call, p.advance().text, p.arguments()...)
	case tokenBuiltin:
		return p.builtin()
	}
	switch {
	case p.accept("$"):
		return p.node(Field, "", p.fieldIndex())
	case p.sees("++", "--"):
		return p.step(PreStep, p.advance().text, p.primary())
	case p.accept("("):
		return p.listOr(Group, p.enclosed(")"))
	case p.accept("@"):
		return p.afterAt()
	}
	p.expect("getline")
	getline := p.node(Getline, "", p.getlineTarget(), nil)
	if p.accept("<") {
		getline.Text, getline.Kids[1] = "<", p.binary(levelSum)
	} else if strings.HasSuffix(p.section, "FILE") {
		p.fail("non-redirected `getline' invalid inside `%s' rule", p.section)
	}
	return getline
}

func (p *parser) fieldIndex() *Node {
	defer p.ascend(p.descend())
	if signed := p.signed(p.fieldIndex); signed != nil {
		return signed
	}
	return p.primary()
}

// listOr wraps several expressions as a List, and one as the given kind.
func (p *parser) listOr(single Kind, items []*Node) *Node {
	if len(items) > 1 {
		return p.node(List, "", items...)
	}
	return p.node(single, "", items...)
}

func (p *parser) variable() *Node {
	defer p.ascend(p.depth)
	variable := p.node(Variable, p.name())
	for p.accept("[") {
		p.descend()
		variable = p.node(Element, variable.Text, variable, p.listOr(Group, p.enclosed("]")))
	}
	return variable
}

func (p *parser) getlineTarget() *Node {
	if p.token.kind == tokenName || p.sees("$") {
		return p.primary()
	}
	return nil
}

func (p *parser) arguments() []*Node {
	if p.expect("("); p.accept(")") {
		return nil
	}
	return p.enclosed(")")
}

func (p *parser) builtin() *Node {
	call := p.node(Builtin, p.advance().text)
	if call.Text != "length" || p.sees("(") {
		call.Kids = p.arguments()
	}
	if least, most, _ := arity(call.Text); len(call.Kids) < least || len(call.Kids) > most {
		p.fail("%d is invalid as number of arguments for %s", len(call.Kids), call.Text)
	}
	return call
}

func (p *parser) afterAt() *Node {
	switch p.token.kind {
	case tokenRegex:
		return p.node(TypedRegex, p.advance().text)
	case tokenCall:
		name := p.node(Variable, p.advance().text)
		return p.node(Indirect, "", append([]*Node{name}, p.arguments()...)...)
	case tokenName:
		p.fail("@%s is not supported: give more source with -f or -i", p.token.text)
	}
	p.unexpected()
	return nil
}
