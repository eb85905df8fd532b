package calc

import "strings"

// expression is compiled code that gives a number.
type expression struct {
	value func() decimal
	// silent, unless nil, says whether to print nothing when this stands as a statement.
	silent func() bool
}

// The levels of binding that are not plain binary operators.
const (
	levelCompare = 2
	levelSum     = 3
)

var bcLevels = [...][]string{{"||"}, {"&&"}, {"<", "<=", "==", "!=", ">=", ">"}, {"+", "-"}, {"*", "/", "%"}}

func (p *parser) expression() expression { return p.binary(0) }

// binary reads a chain of operators of one level. It runs as a loop, since a sum can have a million terms.
func (p *parser) binary(level int) expression {
	if level == len(bcLevels) {
		return p.power()
	}
	first := p.binary(level + 1)
	var operators []string
	var operands []func() decimal
	for p.sees(bcLevels[level]...) {
		operators, operands = append(operators, p.take()), append(operands, p.binary(level+1).value)
	}
	if operators == nil {
		return first
	}
	return expression{value: func() decimal {
		result := first.value()
		for i, operator := range operators {
			switch operator {
			case "||":
				result = truth(result.sign() != 0 || operands[i]().sign() != 0)
			case "&&":
				if result.sign() != 0 {
					result = truth(operands[i]().sign() != 0)
				}
			default:
				result = p.apply(result, operator, operands[i]())
			}
		}
		return result
	}}
}

func (p *parser) power() expression {
	defer p.descend()()
	base := p.unary()
	if !p.accept("^") {
		return base
	}
	exponent := p.power().value
	return expression{value: func() decimal { return p.apply(base.value(), "^", exponent()) }}
}

func (p *parser) unary() expression {
	defer p.descend()()
	var value func() decimal
	switch token := p.peek(); {
	case p.accept("-"):
		operand := p.unary().value
		value = func() decimal { return operand().neg() }
	case p.accept("!"):
		operand := p.binary(levelCompare).value
		value = func() decimal { return truth(operand().sign() == 0) }
	case p.accept("++", "--"):
		value = p.step(p.place(), token, true)
	case p.sees("("):
		value = p.parenthesized()
	case token != "." && numberLength(token) > 0:
		value = p.constant(p.take())
	case strings.HasPrefix(strings.TrimLeft(p.rest, " \t"), "("):
		return p.functionCall()
	default:
		return p.afterPlace(p.place())
	}
	return expression{value: value}
}

func (p *parser) parenthesized() func() decimal {
	p.expect("(")
	inner := p.expression().value
	p.expect(")")
	return inner
}

func (p *parser) constant(digits string) func() decimal {
	var parsed decimal
	parsedIn := 0
	return func() decimal {
		base := p.inputBase
		if p.depth > 0 {
			base = p.callBase
		}
		if base != parsedIn {
			parsed, parsedIn = parseDecimal(digits, base), base
		}
		return parsed
	}
}

func (p *parser) place() func() place {
	const maxIndex = 1<<24 - 1
	if variable := p.builtIn(p.peek()); variable != nil {
		p.take()
		return func() place { return place{special: variable} }
	}
	name := p.name()
	if !p.accept("[") {
		variable := p.binding(name)
		return func() place { return place{storage: variable.storage} }
	}
	array, subscript := p.binding(name+"[]"), p.expression().value
	p.expect("]")
	return func() place {
		index := subscript().small()
		if index < 0 || index > maxIndex {
			panic(runtimeError("Array " + name + " subscript out of bounds."))
		}
		return place{storage: array.storage, index: index}
	}
}

func (p *parser) afterPlace(locate func() place) expression {
	switch {
	case p.sees("++", "--"):
		return expression{value: p.step(locate, p.take(), false)}
	case !p.sees("=", "+=", "-=", "*=", "/=", "%=", "^="):
		return expression{value: func() decimal { return locate().get() }}
	}
	operator, operand := strings.TrimSuffix(p.take(), "="), p.binary(levelSum).value
	return expression{silent: func() bool { return true }, value: func() (result decimal) {
		target := locate()
		if operator == "" {
			result = operand()
		} else {
			result = p.apply(target.get(), operator, operand())
		}
		p.assign(target, result)
		return result
	}}
}

func (p *parser) step(locate func() place, operator string, early bool) func() decimal {
	one := whole(1)
	return func() decimal {
		target := locate()
		before := target.get()
		if p.assign(target, p.apply(before, operator[:1], one)); early {
			return target.get()
		}
		return before
	}
}

func (p *parser) functionCall() expression {
	var builtin func(decimal) decimal
	switch {
	case p.accept("sqrt"):
		builtin = func(d decimal) decimal { return d.sqrt(p.scale) }
	case p.accept("length"):
		builtin = func(d decimal) decimal { return whole(d.length()) }
	case p.accept("scale"):
		builtin = func(d decimal) decimal { return whole(d.scale) }
	case p.accept("read"):
		p.require(p.arguments() == nil)
		return expression{value: p.read}
	default:
		name, args := p.name(), p.arguments()
		return expression{func() decimal { return p.invoke(name, args) }, func() bool { return p.functions[name].void }}
	}
	operand := p.parenthesized()
	return expression{value: func() decimal { return builtin(operand()) }}
}

func (p *parser) arguments() (args []argument) {
	for p.expect("("); !p.accept(")"); {
		if len(args) > 0 {
			p.expect(",")
		}
		if p.peek(); strings.HasPrefix(p.rest, "[]") {
			args = append(args, argument{array: p.binding(p.name() + "[]")})
			p.cut(len("[]"))
		} else {
			args = append(args, argument{value: p.expression().value})
		}
	}
	return args
}
